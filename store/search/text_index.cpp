#include "store/search/text_index.h"

#include <algorithm>

#include "core/support/short_bytes.h"

namespace orrery::store::search {
namespace {

/// This is about as many words as a tile can have.
constexpr std::size_t max_postings_remembered = std::size_t{1} << 22;

/// Moves `posting` on to the one at the front of `postings`.
void take_posting(std::string_view& postings, Posting& posting) {
    const std::uint32_t step = take_varint(postings);
    posting = {posting.entry + step / 2, step % 2 == 1 ? 1 : take_varint(postings)};
}

}  // namespace

/// Goes through the texts that have a word, and through its positions in each.
class TextIndex::WordCursor {
public:
    explicit WordCursor(const Record& record) : postings_(record.postings), positions_(record.positions) {}

    json::Index entry() const { return posting_.entry; }
    std::uint32_t position() const { return position_; }

    /// Moves to the first text from `entry` on, and to the word's first position there. False if there is none.
    bool seek_text(json::Index entry) {
        while (posting_.occurrences == 0 || posting_.entry < entry) {
            if (postings_.empty()) return false;
            for (; positions_left_ > 0 && !positions_.empty(); --positions_left_) take_varint(positions_);
            take_posting(postings_, posting_);
            position_ = take_varint(positions_);
            positions_left_ = posting_.occurrences - 1;
        }
        return true;
    }

    /// Moves to the first position from `position` on in this text. False if there is none.
    bool seek_position(std::size_t position) {
        for (; position_ < position; --positions_left_) {
            if (positions_left_ == 0 || positions_.empty()) return false;
            position_ += take_varint(positions_);
        }
        return true;
    }

    /// Counts the places in the text, where all of `words` stand, at which they follow each other.
    static std::uint32_t count_phrases(std::span<WordCursor> words) {
        std::uint32_t count = 0;
        for (std::size_t start = 0, matched = 0; words[matched].seek_position(start + matched);) {
            if (words[matched].position() > start + matched) {
                start = words[matched].position() - matched;
                matched = 0;
            } else if (++matched == words.size()) {
                ++count;
                start += std::exchange(matched, 0);
            }
        }
        return count;
    }

private:
    std::string_view postings_;
    std::string_view positions_;
    Posting posting_{};
    std::uint32_t position_ = 0;
    std::uint32_t positions_left_ = 0;
};

void TextIndex::open(std::string_view stored, const SectionCheck* check) {
    bytes_ = {stored, check};
    header_ = bytes_.header<TextHeader>();
    forget_postings();
}

TextIndex::Record TextIndex::find(std::string_view stem) {
    if (header_.bucket_count == 0) return {};
    std::string_view bucket =
        bytes_.follow(header_.directory_at + bucket_of(stem, header_.bucket_count) * sizeof(Section));
    while (!bucket.empty()) {
        const bool is_wanted = bytes::equal(take_sized(bucket), stem);
        std::string_view record = take_sized(bucket);
        if (is_wanted) return {take_varint(record), take_sized(record), take_sized(record), record};
    }
    return {};
}

std::span<const Posting> TextIndex::postings(Phrase phrase) {
    if (phrase.empty()) return {};
    if (postings_.size() > max_postings_remembered) forget_postings();
    std::string spelling;
    for (const std::string& stem : phrase) spelling.append(stem).push_back(' ');
    const auto [known, is_new] = known_phrases_.try_emplace(std::move(spelling), postings_.size(), postings_.size());
    auto& [begin, end] = known->second;
    if (is_new) {
        phrase.size() == 1 ? add_word_postings(phrase.front()) : add_phrase_postings(phrase);
        end = postings_.size();
    }
    return std::span(postings_).subspan(begin, end - begin);
}

void TextIndex::forget_postings() {
    postings_.clear();
    known_phrases_.clear();
}

void TextIndex::add_word_postings(std::string_view stem) {
    Posting posting{};
    for (std::string_view rest = find(stem).postings; !rest.empty(); postings_.push_back(posting))
        take_posting(rest, posting);
}

void TextIndex::add_phrase_postings(Phrase phrase) {
    std::vector<WordCursor> words;
    for (const std::string& stem : phrase) {
        const Record record = find(stem);
        if (record.text_count == 0) return;
        words.emplace_back(record);
    }
    json::Index entry = 0;
    for (std::size_t agreeing = 0; entry < header_.entry_count && words[agreeing].seek_text(entry);) {
        if (words[agreeing].entry() > entry) {
            entry = words[std::exchange(agreeing, 0)].entry();
        } else if (++agreeing == words.size()) {
            if (const std::uint32_t count = WordCursor::count_phrases(words)) postings_.push_back({entry, count});
            ++entry;
            agreeing = 0;
        }
    }
}

std::size_t TextIndex::count_texts(Phrase phrase) {
    return phrase.size() == 1 ? find(phrase.front()).text_count : postings(phrase).size();
}

std::span<const Impact> TextIndex::impacts(Phrase phrase) {
    // A text has a phrase no more often than any word of it, so those of the rarest word serve.
    Record rarest;
    for (const std::string& stem : phrase) {
        const Record record = find(stem);
        if (&stem == phrase.data() || record.text_count < rarest.text_count) rarest = record;
    }
    impacts_.clear();
    while (!rarest.impacts.empty()) impacts_.push_back({take_varint(rarest.impacts), take_varint(rarest.impacts)});
    return impacts_;
}

}  // namespace orrery::store::search
