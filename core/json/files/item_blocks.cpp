#include "core/json/files/item_blocks.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

#include <fmt/core.h>

#include "core/json/builder.h"
#include "core/json/text.h"
#include "core/support/vectorized.h"

namespace orrery::json {
namespace {

constexpr std::size_t block_size = std::size_t{256} << 10;
constexpr std::string_view json_blanks = " \t\r\n";

/// The start of the last line of `text` that is sure to begin an item after another; 0 if there is none.
std::size_t find_last_cut(std::string_view text) {
    for (std::size_t at = text.size(); (at = text.rfind("\n{", at)) != std::string_view::npos && at > 0; --at) {
        const std::size_t before = text.find_last_not_of(json_blanks, at);
        if (before != std::string_view::npos && text[before] == '}') return at + 1;
    }
    return 0;
}

std::uint64_t count_line_feeds(std::string_view text) {
    return support::vectorized([=] {
        std::uint64_t total = 0;
        constexpr std::size_t stretch = 224;  // A byte can count this far.
        for (std::size_t at = 0; at < text.size(); at += stretch) {
            std::uint8_t count = 0;
            for (const char byte : text.substr(at, stretch))
                count = static_cast<std::uint8_t>(count + (byte == '\n' ? 1 : 0));
            total += count;
        }
        return total;
    });
}

/// Makes `block` hold `size` bytes of text.
char* resize(ItemBlock& block, std::size_t size) {
    if (block.bytes.size() < size + parse_padding) block.bytes.resize(size + parse_padding);
    block.size = size;
    return block.bytes.data();
}

}  // namespace

std::unique_ptr<std::istream> open_item_file(const std::string& path) {
    auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
    const int cause = !*file ? errno : (std::filesystem::is_directory(path) ? EISDIR : 0);
    if (cause == 0) return file;
    throw Error(cause == ENOENT ? Status::NotFound : Status::BadRequest,
                fmt::format("cannot read {}: {}", path, std::generic_category().message(cause)));
}

/// An ItemReader over some text that has been read already, and then over the rest of the stream.
class ItemBlocks::Splitting : private std::streambuf {
public:
    Splitting(std::string head, std::istream& tail, const std::string& name, std::uint64_t line)
        : chunk_(std::move(head)), tail_(tail), stream_(this), reader(stream_, name, line) {
        setg(chunk_.data(), chunk_.data(), chunk_.data() + chunk_.size());
    }

private:
    int_type underflow() override {
        chunk_.resize(block_size);
        tail_.read(chunk_.data(), block_size);
        if (tail_.bad()) throw std::ios::failure("the input cannot be read");
        setg(chunk_.data(), chunk_.data(), chunk_.data() + tail_.gcount());
        return tail_.gcount() > 0 ? traits_type::to_int_type(chunk_.front()) : traits_type::eof();
    }

    std::string chunk_;
    std::istream& tail_;
    std::istream stream_;

public:
    ItemReader reader;
};

ItemBlocks::ItemBlocks(std::istream& input, std::string name) : input_(input), name_(std::move(name)) {}
ItemBlocks::~ItemBlocks() = default;

bool ItemBlocks::read(ItemBlock& block) {
    block.items.clear();
    if (splitting_) return read_split_items(block);

    block.first_line = line_;
    rest_.copy(resize(block, rest_.size()), rest_.size());
    std::size_t cut = 0;
    while (cut == 0) {
        const std::size_t size = block.size;
        if (size > max_item_size + block_size) {
            splitting_ = std::make_unique<Splitting>(block.bytes.substr(0, size), input_, name_, line_);
            return read_split_items(block);
        }
        input_.read(resize(block, size + block_size) + size, block_size);
        if (input_.bad()) throw error_at(line_, Error(Status::BadRequest, "the input cannot be read"));
        block.size = size + static_cast<std::size_t>(input_.gcount());
        if (!input_) return false;
        cut = find_last_cut({block.bytes.data(), block.size});
    }
    rest_.assign(block.bytes, cut, block.size - cut);
    block.size = cut;
    line_ += count_line_feeds({block.bytes.data(), cut});
    return true;
}

bool ItemBlocks::read_split_items(ItemBlock& block) {
    block.size = 0;
    for (ItemText item; block.size < block_size;) {
        if (!splitting_->reader.next(item)) return false;
        const std::size_t start = block.size;
        item.text.copy(resize(block, start + item.text.size()) + start, item.text.size());
        block.items.push_back({item.text.size(), item.line});
    }
    return true;
}

void ItemBlocks::parse(const ItemBlock& block, const PathSelection& paths, Arena& arena, std::vector<Value>& items,
                       std::vector<std::uint64_t>& lines) const {
    items.clear();
    lines.clear();
    Builder builder;
    const auto keep = [&](std::uint64_t line) {
        items.push_back(arena.copy(builder.value()));
        lines.push_back(line);
        builder.clear();
    };
    const auto parse_whole = [&](const ItemText& item) {
        try {
            json::parse(item.text, builder);
        } catch (const Error& cause) {
            throw error_at(item.line, cause);
        }
    };

    std::string_view text(block.bytes.data(), block.size);
    for (const auto [size, line] : block.items) {
        if (!try_parse_item(text.substr(0, size), paths, builder)) parse_whole({text.substr(0, size), line});
        keep(line);
        text.remove_prefix(size);
    }

    // It takes a line for an item for as long as that works, and leaves anything else to an ItemReader.
    std::uint64_t line = block.first_line;
    for (; !text.empty(); ++line) {
        const std::string_view candidate = text.substr(0, text.find('\n'));
        if (candidate.find_first_not_of(json_blanks) != std::string_view::npos) {
            if (candidate.size() > max_item_size || !try_parse_item(candidate, paths, builder)) break;
            keep(line);
        }
        text.remove_prefix(std::min(candidate.size() + 1, text.size()));
    }
    if (text.empty()) return;
    // Only a reader that starts at the first line can tell that the input is in another format.
    if (items.empty())
        std::tie(text, line) = std::pair(std::string_view(block.bytes.data(), block.size), block.first_line);
    std::istringstream rest{std::string(text)};
    ItemReader reader(rest, name_, line);
    for (ItemText item; reader.next(item); keep(item.line)) parse_whole(item);
}

Error ItemBlocks::error_at(std::uint64_t line, const Error& cause) const {
    return error_in_file(name_, line, cause);
}

}  // namespace orrery::json
