#include "planner/binder/names.h"

#include <fmt/core.h>

namespace orrery::planner {

std::optional<syntax::Identifier> implied_name(const syntax::Expression& expression) {
    if (const auto* name = expression.as<syntax::Name>()) return syntax::Identifier{name->text, expression.span};
    if (const auto* property = expression.as<syntax::Property>()) return property->name;
    const auto* subscript = expression.as<syntax::Subscript>();
    const auto* literal = subscript != nullptr ? subscript->index->as<syntax::Literal>() : nullptr;
    if (literal == nullptr || literal->value.type() != Json::Type::String) return std::nullopt;
    return syntax::Identifier{literal->value.as_string(), subscript->index->span};
}

std::vector<syntax::ObjectLiteral::Member> named_items(const syntax::Select& select) {
    std::vector<syntax::ObjectLiteral::Member> members;
    std::size_t unnamed = 0;
    for (const syntax::SelectItem& item : select.items) {
        auto name = item.alias ? item.alias : implied_name(*item.expression);
        if (!name) name = {fmt::format("${}", ++unnamed), item.expression->span};
        members.push_back({std::move(*name), item.expression});
    }
    return members;
}

}  // namespace orrery::planner
