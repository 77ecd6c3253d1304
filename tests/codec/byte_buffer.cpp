#include <keel/codec/byte_buffer.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <span>
#include <utility>

namespace {

using keel::byte_buffer;

TEST_CASE("a byte buffer keeps its contents as it grows, and converts to a span") {
    byte_buffer bytes;
    for (int count = 0; count < 1000; ++count) {
        bytes.append("abc", 3);
    }
    const std::span<const std::byte> view = bytes;
    CHECK(view.size() == 3000);
    CHECK(view.front() == std::byte{'a'});
    CHECK(view.back() == std::byte{'c'});
}

TEST_CASE("a copy of a byte buffer is its own, and a move takes the memory") {
    byte_buffer original;
    CHECK(byte_buffer{original}.empty());
    original.append("abc", 3);

    byte_buffer copy = original;
    CHECK(copy == original);
    copy[2] = std::byte{'x'};
    CHECK(copy != original);

    const std::byte* const memory = original.data();
    copy = std::move(original);
    CHECK(copy.data() == memory);
}

} // namespace

TEST_CASE("a buffer keeps its bytes as it grows into large pages") {
    constexpr std::size_t count = 70;
    constexpr std::size_t step = 1'000'003;
    keel::byte_buffer bytes;
    for (std::size_t index = 0; index < count; ++index) {
        *bytes.extend(step) = static_cast<std::byte>(index);
    }
    for (std::size_t index = 0; index < count; ++index) {
        CHECK(bytes[index * step] == static_cast<std::byte>(index));
    }
}
