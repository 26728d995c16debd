#include "store/search/text_writer.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <vector>

#include "store/search/index_bytes.h"
#include "store/search/text_format.h"
#include "store/search/vocabulary.h"

namespace orrery::store::search {
namespace {

using json::Index;

constexpr std::size_t stems_per_bucket = 8;
constexpr Index none = std::numeric_limits<Index>::max();

/// Things in the order of the groups that they belong to, and within a group in the order given.
template <typename Thing>
class Grouped {
public:
    /// `groups` has the number of each thing's group, and `make_next` gives one thing after another.
    template <typename MakeNext>
    void assign(std::span<const Index> groups, std::size_t group_count, MakeNext make_next) {
        things_.resize(groups.size());
        bounds_.assign(group_count + 2, 0);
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

/// Writes the records of words.
class RecordWriter {
public:
    /// `lengths` has the number of words in each entry.
    explicit RecordWriter(std::span<const Index> lengths) : lengths_(lengths) {}

    void write(std::string_view stem, std::span<const Occurrence> occurrences, std::string& out) {
        // Each part has at most two numbers for each occurrence.
        const std::size_t part_size = 2 * max_varint_size * occurrences.size();
        room_.resize(std::max(room_.size(), 3 * part_size));
        char* const impacts = room_.data();
        char* const postings = impacts + part_size;
        char* const positions = postings + part_size;

        char* postings_end = postings;
        char* positions_end = positions;
        shortest_.clear();
        std::size_t text_count = 0;
        for (std::size_t i = 0, last_entry = 0; i < occurrences.size(); ++text_count) {
            const std::size_t first = i;
            const Index entry = occurrences[i].entry;
            for (Index last = 0; i < occurrences.size() && occurrences[i].entry == entry;
                 last = occurrences[i++].position)
                positions_end = put_varint(positions_end, occurrences[i].position - last);
            const std::size_t count = i - first;
            postings_end =
                put_varint(postings_end, 2 * (entry - std::exchange(last_entry, entry)) + (count == 1 ? 1 : 0));
            if (count > 1) postings_end = put_varint(postings_end, count);
            while (shortest_.size() <= count) shortest_.push_back(none);
            shortest_[count] = std::min(shortest_[count], lengths_[entry]);
        }
        append_record(stem, text_count, {impacts, put_impacts(impacts)}, {postings, postings_end},
                      {positions, positions_end}, out);
    }

private:
    /// A text needs no impact if one with more occurrences is no longer.
    char* put_impacts(char* at) const {
        Index shortest = none;
        for (std::size_t count = shortest_.size(); count-- > 0;) {
            if (shortest_[count] >= shortest) continue;
            shortest = shortest_[count];
            at = put_varint(put_varint(at, count), shortest);
        }
        return at;
    }

    static void append_record(std::string_view stem, std::size_t text_count, std::string_view impacts,
                              std::string_view postings, std::string_view positions, std::string& out) {
        const std::size_t size =
            varint_size(text_count) + sized_size(impacts) + sized_size(postings) + positions.size();
        const std::size_t start = out.size();
        out.resize(start + sized_size(stem) + varint_size(size) + size);
        char* at = put_varint(put_varint(put_sized(&out[start], stem), size), text_count);
        bytes::copy(positions, put_sized(put_sized(at, impacts), postings));
    }

    std::span<const Index> lengths_;
    std::vector<Index> shortest_;  ///< For each number of occurrences, the length of the shortest text.
    std::vector<char> room_;
};

}  // namespace

struct TextWriter::State {
    /// Gives `words` numbers from 0, in the order in which they first occur, and returns their stems.
    std::vector<std::string_view> renumber_words(const Vocabulary& vocabulary) {
        std::vector<std::string_view> stems;
        std::vector<Index> numbers(words.empty() ? 0 : vocabulary.stem_count(), none);
        for (Index& word : words) {
            if (numbers[word] == none) {
                numbers[word] = static_cast<Index>(stems.size());
                stems.push_back(vocabulary.stem(word));
            }
            word = numbers[word];
        }
        return stems;
    }

    void write_buckets(std::span<const std::string_view> stems, TextHeader& header, std::string& index) {
        occurrences.assign(words, stems.size(), [lengths = lengths.data(), next = Occurrence{0, 0}]() mutable {
            while (next.position == lengths[next.entry]) next = {next.entry + 1, 0};
            return Occurrence{next.entry, next.position++};
        });

        header.bucket_count = static_cast<std::uint32_t>((stems.size() + stems_per_bucket - 1) / stems_per_bucket);
        std::vector<Index> bucket_numbers;
        bucket_numbers.reserve(stems.size());
        for (const std::string_view stem : stems)
            bucket_numbers.push_back(static_cast<Index>(bucket_of(stem, header.bucket_count)));
        Grouped<Index> buckets;
        buckets.assign(bucket_numbers, header.bucket_count, [next = Index{0}]() mutable { return next++; });

        header.directory_at = static_cast<std::uint32_t>(index.size());
        index.resize(index.size() + header.bucket_count * sizeof(Section));
        RecordWriter records(lengths);
        for (std::size_t bucket = 0; bucket < header.bucket_count; ++bucket) {
            const std::size_t start = index.size();
            for (const Index stem : buckets[bucket]) records.write(stems[stem], occurrences[stem], index);
            bytes::store(&index[header.directory_at + bucket * sizeof(Section)], Section::from(start, index));
        }
    }

    std::array<std::optional<Vocabulary>, functions::language_count> vocabularies;
    std::vector<Index> words;    ///< The number of the stem of each word of each entry in turn.
    std::vector<Index> lengths;  ///< Of each entry.
    Grouped<Occurrence> occurrences;
};

TextWriter::TextWriter() : state_(std::make_unique<State>()) {}

TextWriter::~TextWriter() = default;

std::string TextWriter::write(std::span<const json::Value> entries, functions::Language language) {
    std::optional<Vocabulary>& vocabulary = state_->vocabularies[static_cast<std::size_t>(language)];
    if (!vocabulary || vocabulary->is_full()) vocabulary.emplace(language);
    std::vector<Index>& words = state_->words;
    std::vector<Index>& lengths = state_->lengths;
    words.clear();
    lengths.clear();
    for (const json::Value entry : entries) {
        const std::size_t before = words.size();
        if (entry.is_string()) vocabulary->add_words(entry.as_string(), words);
        lengths.push_back(static_cast<Index>(words.size() - before));
    }
    TextHeader header{
        .word_count = words.size(),
        .entry_count = static_cast<std::uint32_t>(entries.size()),
        .text_count = static_cast<std::uint32_t>(std::ranges::count_if(entries, &json::Value::is_string))};

    std::string index = begin_index<TextHeader>();
    const std::size_t lengths_at = index.size();
    for (std::size_t entry = 0; header.text_count > 0 && entry < entries.size(); ++entry)
        bytes::append<std::uint32_t>(index, entries[entry].is_string() ? lengths[entry] + 1 : 0);
    header.lengths = Section::from(lengths_at, index);
    state_->write_buckets(state_->renumber_words(*vocabulary), header, index);
    set_header(header, index);
    return index;
}

}  // namespace orrery::store::search
