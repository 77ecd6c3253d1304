#include <keel/codec/binary.hpp>
#include <keel/format/schema.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace {

bool are_distinct(const std::vector<std::string>& names) {
    keel::detail::binary_reader in;
    return keel::detail::check_distinct(in, keel::detail::vector_from<std::string_view>(names));
}

TEST_CASE("a repeated name is found in a short list and in a long one") {
    for (const std::size_t count : {2U, 31U, 32U, 33U, 200U}) {
        CAPTURE(count);
        std::vector<std::string> names;
        while (names.size() < count) {
            names.push_back(std::to_string(names.size()));
        }
        CHECK(are_distinct(names));
        names.back() = names.front();
        CHECK_FALSE(are_distinct(names));
    }
}

} // namespace
