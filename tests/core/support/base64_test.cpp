#include "core/support/base64.h"

#include "support/catch.h"

namespace orrery::testing {
namespace {

TEST_CASE("base64 is written and read as RFC 4648 has it") {
    for (const auto& [bytes, text] : {std::pair<std::string, std::string>{"", ""},
                                      {"f", "Zg=="},
                                      {"fo", "Zm8="},
                                      {"foo", "Zm9v"},
                                      {"foobar", "Zm9vYmFy"},
                                      {std::string("\xFB\xFF\xFE\0", 4), "+//+AA=="}}) {
        CHECK(to_base64(bytes) == text);
        CHECK(from_base64(text).value() == bytes);
    }
}

TEST_CASE("only canonical base64 is read") {
    for (const char* text : {"Z", "Zg", "Zg=", "Zh==", "Zg===", "Zg==Zg==", "====", "Zm9v\n", "Zm-v", "Zm\xFFv"}) {
        CAPTURE(text);
        CHECK_FALSE(from_base64(text).has_value());
    }
}

}  // namespace
}  // namespace orrery::testing
