#include "store/search/text_writer.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/functions/search/text_analyser.h"
#include "core/json/vectors/selection.h"
#include "core/support/short_bytes.h"
#include "store/search/index_bytes.h"
#include "store/search/text_format.h"

namespace orrery::store::search {
namespace {

using json::Index;

constexpr std::size_t stems_per_bucket = 8;
/// About so many words of a short text are new to its tile.
constexpr std::size_t new_words_per_text = 4;

/// Numbers the stems of the words that it is given, in order of arrival. It stems each spelling once.
class Vocabulary {
public:
    static constexpr Index stop_word = std::numeric_limits<Index>::max();

    Vocabulary(functions::TextAnalyser& analyser, std::size_t expected_size, json::Arena& arena)
        : analyser_(analyser), arena_(arena), by_spelling_(expected_size), by_stem_(expected_size) {}

    /// `word` must outlive the vocabulary.
    Index number_of(std::string_view word) {
        const auto [known, is_new] = by_spelling_.try_emplace(word);
        if (is_new) known->second = add(analyser_.stem_of(word));
        return known->second;
    }

    std::vector<std::string_view> stems;

private:
    struct Hash {
        using is_avalanching = void;
        std::size_t operator()(std::string_view text) const { return support::quick_hash(text); }
    };

    struct Equal {
        bool operator()(std::string_view left, std::string_view right) const { return bytes::equal(left, right); }
    };
    using Numbers = boost::unordered_flat_map<std::string_view, Index, Hash, Equal>;

    Index add(std::string_view stem) {
        if (stem.empty()) return stop_word;
        stem = arena_.string(stem).as_string();
        const auto [known, is_new] = by_stem_.try_emplace(stem, static_cast<Index>(stems.size()));
        if (is_new) stems.push_back(stem);
        return known->second;
    }

    functions::TextAnalyser& analyser_;
    json::Arena& arena_;
    Numbers by_spelling_;
    Numbers by_stem_;
};

/// Things in the order of the groups that they belong to, and within a group in the order given.
template <typename Thing>
class Grouped {
public:
    /// `groups` has the number of each thing's group, and `make_next` gives one thing after another.
    template <typename MakeNext>
    Grouped(std::span<const Index> groups, std::size_t group_count, MakeNext make_next)
        : things_(groups.size()), bounds_(group_count + 2) {
        for (const Index group : groups) ++bounds_[group + 2];
        std::partial_sum(bounds_.begin(), bounds_.end(), bounds_.begin());
        for (const Index group : groups) things_[bounds_[group + 1]++] = make_next();
    }

    std::span<const Thing> operator[](std::size_t group) const {
        return std::span(things_).subspan(bounds_[group], bounds_[group + 1] - bounds_[group]);
    }

private:
    std::vector<Thing> things_;
    std::vector<Index> bounds_;
};

struct Occurrence {
    Index entry;
    Index position;
};

class RecordWriter {
public:
    /// `lengths` has the number of words in each entry.
    explicit RecordWriter(std::span<const Index> lengths) : lengths_(lengths) {}

    void write(std::string_view stem, std::span<const Occurrence> occurrences, std::string& out) {
        for (std::string* part : {&record_, &impacts_, &postings_, &positions_}) part->clear();
        shortest_.clear();
        std::size_t text_count = 0;
        Index last_entry = 0;
        for (auto first = occurrences.begin(); first != occurrences.end(); ++text_count) {
            const auto end = std::find_if(first, occurrences.end(),
                                          [&](const Occurrence& next) { return next.entry != first->entry; });
            add_posting(first->entry - last_entry, {first, end});
            last_entry = first->entry;
            first = end;
        }
        write_impacts();

        append_varint(record_, text_count);
        append_sized(record_, impacts_);
        append_sized(record_, postings_);
        append_sized(out, stem);
        append_sized(out, record_.append(positions_));
    }

private:
    static constexpr Index no_text = std::numeric_limits<Index>::max();

    void add_posting(std::size_t distance, std::span<const Occurrence> in_text) {
        append_varint(postings_, 2 * distance + (in_text.size() == 1 ? 1 : 0));
        if (in_text.size() > 1) append_varint(postings_, in_text.size());
        Index last_position = 0;
        for (const Occurrence& occurrence : in_text)
            append_varint(positions_, occurrence.position - std::exchange(last_position, occurrence.position));

        if (shortest_.size() <= in_text.size()) shortest_.resize(in_text.size() + 1, no_text);
        shortest_[in_text.size()] = std::min(shortest_[in_text.size()], lengths_[in_text.front().entry]);
    }

    /// A text needs no impact if one with more occurrences is no longer.
    void write_impacts() {
        Index shortest = no_text;
        for (std::size_t count = shortest_.size(); count-- > 0;) {
            if (shortest_[count] >= shortest) continue;
            shortest = shortest_[count];
            append_varint(impacts_, count);
            append_varint(impacts_, shortest);
        }
    }

    std::span<const Index> lengths_;
    std::vector<Index> shortest_;  ///< For each number of occurrences, the length of the shortest text.
    std::string record_, impacts_, postings_, positions_;
};

/// `words` has the number of the stem of each word of each entry in turn.
void write_buckets(std::span<const std::string_view> stems, std::span<const Index> words,
                   std::span<const Index> lengths, TextHeader& header, std::string& index) {
    const Grouped<Occurrence> occurrences(words, stems.size(), [lengths, next = Occurrence{0, 0}]() mutable {
        while (next.position == lengths[next.entry]) next = {next.entry + 1, 0};
        return Occurrence{next.entry, next.position++};
    });

    header.bucket_count = static_cast<std::uint32_t>((stems.size() + stems_per_bucket - 1) / stems_per_bucket);
    std::vector<Index> bucket_numbers;
    for (const std::string_view stem : stems)
        bucket_numbers.push_back(static_cast<Index>(bucket_of(stem, header.bucket_count)));
    const Grouped<Index> buckets(bucket_numbers, header.bucket_count, [next = Index{0}]() mutable { return next++; });

    header.directory_at = static_cast<std::uint32_t>(index.size());
    index.resize(index.size() + header.bucket_count * sizeof(Section));
    RecordWriter records(lengths);
    for (std::size_t bucket = 0; bucket < header.bucket_count; ++bucket) {
        const std::size_t start = index.size();
        for (const Index stem : buckets[bucket]) records.write(stems[stem], occurrences[stem], index);
        bytes::store(&index[header.directory_at + bucket * sizeof(Section)], Section::from(start, index));
    }
}

}  // namespace

std::string write_text_index(std::span<const json::Value> entries, functions::Language language) {
    json::Arena arena(std::numeric_limits<std::size_t>::max());
    functions::TextAnalyser analyser(language);
    TextHeader header{
        .entry_count = static_cast<std::uint32_t>(entries.size()),
        .text_count = static_cast<std::uint32_t>(std::ranges::count_if(entries, &json::Value::is_string))};
    Vocabulary vocabulary(analyser, new_words_per_text * header.text_count, arena);
    std::vector<Index> words;
    std::vector<Index> lengths(entries.size());
    for (std::size_t entry = 0; entry < entries.size(); ++entry) {
        if (!entries[entry].is_string()) continue;
        analyser.for_each_word(entries[entry].as_string(), arena, [&](std::string_view word) {
            const Index stem = vocabulary.number_of(word);
            if (stem == Vocabulary::stop_word) return;
            words.push_back(stem);
            ++lengths[entry];
        });
    }
    header.word_count = words.size();

    std::string index = begin_index<TextHeader>();
    const std::size_t lengths_at = index.size();
    for (std::size_t entry = 0; header.text_count > 0 && entry < entries.size(); ++entry)
        bytes::append<std::uint32_t>(index, entries[entry].is_string() ? lengths[entry] + 1 : 0);
    header.lengths = Section::from(lengths_at, index);
    write_buckets(vocabulary.stems, words, lengths, header, index);
    set_header(header, index);
    return index;
}

}  // namespace orrery::store::search
