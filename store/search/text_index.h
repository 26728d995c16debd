#pragma once

#include <span>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/json/vectors/selection.h"
#include "store/search/index_bytes.h"
#include "store/search/text_format.h"

namespace orrery::store::search {

/// A text in which a word or a phrase occurs.
struct Posting {
    json::Index entry;
    std::uint32_t occurrences;
};

/// Stands for the texts that have a word so often or less, and that are so long or longer.
struct Impact {
    std::uint32_t occurrences;
    std::uint32_t length;
};

/// A view of the number of words in each entry.
class TextLengths {
public:
    explicit TextLengths(std::string_view table) : table_(table) {}

    bool is_text(std::size_t entry) const { return stored(entry) > 0; }
    std::uint32_t operator[](std::size_t entry) const { return std::max(stored(entry), 1U) - 1; }

private:
    std::uint32_t stored(std::size_t entry) const {
        constexpr std::size_t width = sizeof(std::uint32_t);
        return entry < table_.size() / width ? bytes::load<std::uint32_t>(&table_[entry * width]) : 0;
    }

    std::string_view table_;
};

/// Searches one stored full-text index at a time. It is safe on any bytes.
class TextIndex {
public:
    /// The stems of words that follow each other. The time to find one grows with their number.
    using Phrase = std::span<const std::string>;

    /// Borrows both arguments.
    void open(std::string_view stored, const SectionCheck* check);
    /// Whether anything that has been read from it was damaged, so that the results must not be used.
    bool is_damaged() const { return bytes_.is_damaged(); }

    std::size_t entry_count() const { return header_.entry_count; }
    bool has_only_texts() const { return header_.text_count == header_.entry_count; }
    std::uint64_t word_count() const { return header_.word_count; }
    TextLengths lengths() { return TextLengths(bytes_.read(header_.lengths)); }

    /// In order of entry, and borrowed until the next call. Occurrences of a phrase that overlap count once.
    /// They are remembered while the index is open, since the elements of arrays may take many batches.
    std::span<const Posting> postings(Phrase phrase);
    /// The number of those postings.
    std::size_t count_texts(Phrase phrase);
    /// Each text that has the phrase has an impact that stands for it. They are borrowed until the next call.
    std::span<const Impact> impacts(Phrase phrase);

private:
    /// The parts of a word's record, which are empty if no text has the word.
    struct Record {
        std::uint32_t text_count = 0;
        std::string_view impacts{};
        std::string_view postings{};
        std::string_view positions{};
    };
    class WordCursor;

    Record find(std::string_view stem);
    void forget_postings();
    void add_word_postings(std::string_view stem);
    void add_phrase_postings(Phrase phrase);

    IndexBytes bytes_;
    TextHeader header_{};
    std::vector<Posting> postings_;
    /// Where the postings of each phrase that was asked for begin and end, by its stems with a space after each.
    boost::unordered_flat_map<std::string, std::pair<std::size_t, std::size_t>> known_phrases_;
    std::vector<Impact> impacts_;
};

}  // namespace orrery::store::search
