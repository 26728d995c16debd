#include "core/json/files/item_reader.h"

#include <fmt/core.h>

#include "core/json/files/item_splitter.h"
#include "core/json/text.h"

namespace orrery::json {

ItemReader::ItemReader(std::istream& input, std::string name, std::uint64_t first_line)
    : name_(std::move(name)), splitter_(std::make_unique<ItemSplitter>(input, first_line)) {}
ItemReader::ItemReader(ItemReader&&) noexcept = default;
ItemReader::~ItemReader() = default;

bool ItemReader::next(ItemText& item) {
    try {
        return splitter_->next(item);
    } catch (const Error& cause) {
        throw error_at(splitter_->line(), cause);
    }
}

bool ItemReader::can_resume() const {
    return splitter_->can_resume();
}

void ItemReader::parse(const ItemText& item, Builder& out) const {
    try {
        json::parse(item.text, out);
    } catch (const Error& cause) {
        throw error_at(item.line, cause);
    }
}

Error ItemReader::error_at(std::uint64_t line, const Error& cause) const {
    return error_in_file(name_, line, cause);
}

Error error_in_file(std::string_view name, std::uint64_t line, const Error& cause) {
    return {cause.status(), fmt::format("{}:{}: {}", name, line, cause.message()), cause.details()};
}

std::uint64_t ItemReader::bytes_read() const {
    return splitter_->bytes_read();
}

}  // namespace orrery::json
