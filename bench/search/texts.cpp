#include "texts.h"

#include <array>
#include <cmath>
#include <fstream>
#include <memory>
#include <optional>
#include <random>

#include <fmt/core.h>
#include <sqlite3.h>

#include "measure.h"

namespace orrery::bench {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t vocabulary_size = 50'000;
constexpr std::size_t tenant_count = 100;
constexpr std::size_t question_count = 10;

/// A made-up word, with an ending that no stemmer changes.
std::string word_of_rank(std::size_t rank) {
    constexpr std::string_view consonants = "bdfgklmnprstvz";
    constexpr std::string_view vowels = "aeiou";
    std::string word;
    for (; rank > 0; rank /= consonants.size() * vowels.size())
        word += {consonants[rank % consonants.size()], vowels[rank / consonants.size() % vowels.size()]};
    return word + 'k';
}

std::string tenant_name(std::size_t number) {
    return fmt::format("t{}", number % tenant_count);
}

/// Texts of two to eight fifths of `usual_words`. As in Zipf's law, the word of rank r makes up 1 / (r ln 50,000) of
/// them.
std::vector<std::string> generate_texts(std::size_t count, std::size_t usual_words) {
    std::mt19937_64 random(1);
    std::vector<std::string> texts(count);
    for (std::string& text : texts) {
        for (std::size_t words = 2 * usual_words / 5 + random() % (6 * usual_words / 5 + 1); words > 0; --words) {
            const double rank = std::pow(vocabulary_size, static_cast<double>(random() >> 11) * 0x1p-53);
            text += word_of_rank(static_cast<std::size_t>(rank)) + (words > 1 ? ' ' : '.');
        }
    }
    return texts;
}

class Fts5 {
public:
    explicit Fts5(const fs::path& file) {
        fs::remove(file);
        sqlite3* opened = nullptr;
        sqlite3_open(file.c_str(), &opened);
        database_.reset(opened, [file](sqlite3* database) {
            sqlite3_close_v2(database);
            fs::remove(file);
        });
        execute("PRAGMA mmap_size = 8000000000; PRAGMA cache_size = -1000000");
    }

    /// The tenant is a column of the index, so a query can ask for it in MATCH or in WHERE.
    void load(const std::vector<std::string>& texts) const {
        execute("CREATE VIRTUAL TABLE texts USING fts5(text, tenant, tokenize = 'porter unicode61'); BEGIN");
        const Statement insert = prepare("INSERT INTO texts VALUES (?1, ?2)");
        for (std::size_t i = 0; i < texts.size(); ++i) insert(texts[i], tenant_name(i));
        execute("INSERT INTO texts(texts) VALUES ('optimize'); COMMIT");
    }

    /// Takes the values of ?1 and ?2, and gives the first column of each row.
    using Statement = std::function<std::vector<Json>(const std::string&, const std::string&)>;
    Statement prepare(const std::string& sql) const {
        sqlite3_stmt* prepared = nullptr;
        check(sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &prepared, nullptr));
        return [this, statement = std::shared_ptr<sqlite3_stmt>(prepared, sqlite3_finalize)](
                   const std::string& first, const std::string& second) {
            sqlite3_bind_text(statement.get(), 1, first.c_str(), -1, nullptr);
            sqlite3_bind_text(statement.get(), 2, second.c_str(), -1, nullptr);
            std::vector<Json> rows;
            while (sqlite3_step(statement.get()) == SQLITE_ROW)
                rows.emplace_back(sqlite3_column_int64(statement.get(), 0));
            check(sqlite3_reset(statement.get()));
            return rows;
        };
    }

private:
    void execute(const char* sql) const { check(sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr)); }
    void check(int code) const {
        if (code != SQLITE_OK) throw std::runtime_error(sqlite3_errmsg(database_.get()));
    }

    std::shared_ptr<sqlite3> database_;
};

struct TextWork {
    enum class Terms : std::uint8_t { Word, Phrase, TwoWords };
    enum class Tenant : std::uint8_t { All, InWhere, AsKey };

    const char* title;
    bool ranks;
    std::size_t rank;  ///< The questions are about the words from this rank on.
    Terms terms = Terms::Word;
    Tenant tenant = Tenant::All;
};

using enum TextWork::Terms;
using enum TextWork::Tenant;
constexpr TextWork text_works[] = {
    {"Count a word of 1% of the texts", false, 180},
    {"Count a word of 10%", false, 13},
    {"Count a word of 0.01%", false, 18'000},
    {"Count a phrase of two common words", false, 13, Phrase},
    {"Top ten, a word of 1%", true, 180},
    {"Top ten, a word of 0.01%", true, 18'000},
    {"Top ten, a word of 1% or one of 10%", true, 180, TwoWords},
    {"One tenant: count a word of 1%", false, 180, Word, InWhere},
    {"One tenant: top ten, a word of 1%", true, 180, Word, InWhere},
    {"The same, with the tenant as the query's partition key", true, 180, Word, AsKey},
};

/// One question of a work, as each engine takes it.
struct TextQuestion {
    TextQuestion(const TextWork& work, std::size_t number) : tenant(tenant_name(7 * number)) {
        std::string term = word_of_rank(work.rank + number);
        const std::string other = word_of_rank(13 + (number + 1) % question_count);
        if (work.terms == Phrase) term += ' ' + other;
        parameters = {{"@term", term}, {"@other", other}, {"@tenant", tenant}};
        if (work.tenant == AsKey) options.partition_key = PartitionKey{tenant};
        match = work.terms == TwoWords ? fmt::format("{} OR {}", term, other) : fmt::format("\"{}\"", term);
        match_with_tenant = fmt::format("{} AND {}", match, tenant);
    }

    std::string tenant;
    Parameters parameters;
    QueryOptions options;
    std::string match;
    std::string match_with_tenant;
};

std::string orrery_sql(const TextWork& work) {
    const std::string_view filter = work.tenant == InWhere ? "c.tenant = @tenant" : "true";
    if (!work.ranks)
        return fmt::format("SELECT VALUE COUNT(1) FROM c WHERE {} AND FullTextContains(c.text, @term)", filter);
    return fmt::format("SELECT TOP 10 VALUE c.id FROM c WHERE {} ORDER BY RANK FullTextScore(c.text, @term{})", filter,
                       work.terms == TwoWords ? ", @other" : "");
}

void measure_work(const TextWork& work, const LoadedContainer& indexed, const LoadedContainer& plain,
                  const Fts5& fts5) {
    std::vector<TextQuestion> questions;
    for (std::size_t number = 0; number < question_count; ++number) questions.emplace_back(work, number);
    const auto way_of = [&](const LoadedContainer& container) {
        return [&questions, query = container->prepare(orrery_sql(work))](std::size_t i) {
            return query.run(questions[i].parameters, questions[i].options).to_vector();
        };
    };
    const auto statement = [&](std::string_view filter) {
        return fts5.prepare(fmt::format("SELECT {} FROM texts WHERE texts MATCH ?1 {} {}",
                                        work.ranks ? "rowid" : "count(*)", filter,
                                        work.ranks ? "ORDER BY bm25(texts) LIMIT 10" : ""));
    };
    const auto search = way_of(indexed);
    const auto scan = way_of(plain);
    const auto peer = [&, run = statement(work.tenant == All ? "" : "AND tenant = ?2")](std::size_t i) {
        return run(questions[i].match, questions[i].tenant);
    };
    const auto peer_in_match = [&, run = statement("")](std::size_t i) {
        return run(questions[i].match_with_tenant, "");
    };

    std::vector<Json> scanned;
    const double scan_seconds = seconds_for([&] { scanned = scan(0); });
    // FTS5 weighs words and breaks ties in its own way, so only its counts can be compared.
    bool agree = search(0) == scanned;
    for (std::size_t i = 0; !work.ranks && i < question_count; ++i)
        agree = agree && search(i) == peer(i) && (work.tenant == All || search(i) == peer_in_match(i));
    if (!agree) throw std::runtime_error(fmt::format("the answers differ: {}", work.title));

    std::vector<Way> ways = {search, peer};
    if (work.tenant != All) ways.emplace_back(peer_in_match);
    const std::vector<double> times = median_times(ways, question_count);
    fmt::print(
        "| {} | {} | {} | {} | {} | {} |\n", work.title, duration_text(scan_seconds), duration_text(times[0]),
        duration_text(times[1]), ratio_text(times[1] / times[0]),
        work.tenant == All ? "" : fmt::format("{} ({})", ratio_text(times[2] / times[0]), duration_text(times[2])));
    std::fflush(stdout);
}

fs::path write_items(const std::vector<std::string>& texts, fs::path file) {
    std::ofstream lines(file);
    for (std::size_t i = 0; i < texts.size(); ++i)
        lines << fmt::format(R"({{"id":"{}","tenant":"{}","text":"{}"}})", i, tenant_name(i), texts[i]) << '\n';
    return file;
}

/// The same texts in Orrery, without an index and with one, and in FTS5.
struct LoadedTexts {
    LoadedTexts(const fs::path& folder, const std::vector<std::string>& texts) : fts5(folder / "texts.db") {
        const fs::path file = write_items(texts, folder / "texts.jsonl");
        std::array<double, 5> plain_seconds{};
        std::array<double, 5> indexed_seconds{};
        for (std::size_t round = 0; round < plain_seconds.size(); ++round) {
            plain_seconds[round] = plain.emplace(folder / "plain", file, "{}").load_seconds();
            indexed_seconds[round] = indexed.emplace(folder / "indexed", file, indexed_definition).load_seconds();
        }
        fs::remove(file);
        const double without = median(plain_seconds);
        const double with = median(indexed_seconds);
        const double fts5_seconds = seconds_for([&] { fts5.load(texts); });
        load_cells = fmt::format("{} | {} | {} | {} | {:.0f} MB | {:.0f} MB | {:.0f} MB", duration_text(without),
                                 duration_text(with), ratio_text(with / without), duration_text(fts5_seconds),
                                 plain->megabytes(), indexed->megabytes(),
                                 static_cast<double>(fs::file_size(folder / "texts.db")) / 1e6);
    }

    static constexpr const char* indexed_definition = R"({"fullTextPolicy": {"fullTextPaths": [{"path": "/text"}]},
        "indexingPolicy": {"fullTextIndexes": [{"path": "/text"}]}})";

    std::optional<LoadedContainer> plain;
    std::optional<LoadedContainer> indexed;
    const Fts5 fts5;
    std::string load_cells;
};

}  // namespace

void measure_texts(const fs::path& folder, std::size_t count) {
    const std::string long_load_cells = LoadedTexts(folder, generate_texts(count / 10, 300)).load_cells;
    const LoadedTexts loaded(folder, generate_texts(count, 20));
    fmt::print(
        "| Load | Without the index | With it | Ratio | FTS5 | Size without | With it | FTS5's size |\n"
        "|---|--:|--:|--:|--:|--:|--:|--:|\n| {} short texts | {} |\n| {} texts of about 300 words | {} |\n\n",
        count, loaded.load_cells, count / 10, long_load_cells);
    std::fflush(stdout);
    fmt::print(
        "| Work | Without the index | Orrery | FTS5 {} | Against FTS5 | Against FTS5 with the tenant in MATCH |\n"
        "|---|--:|--:|--:|--:|--:|\n",
        sqlite3_libversion());
    for (const TextWork& work : text_works) measure_work(work, *loaded.indexed, *loaded.plain, loaded.fts5);
}

}  // namespace orrery::bench
