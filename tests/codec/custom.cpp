#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <chrono>
#include <map>
#include <string>
#include <utility>
#include <vector>

constexpr auto describe(keel::tag<std::chrono::seconds>) {
    return keel::codec(&std::chrono::seconds::count,
                       [](std::chrono::seconds::rep count) { return std::chrono::seconds{count}; });
}

namespace {

using keel::errc;
using support::bytes_of;
using support::load_as;
using support::refused;
using support::round_trips;

class Tag {
public:
    static keel::result<Tag> parse(const std::string& text) {
        if (!text.starts_with('#')) {
            return keel::error{errc::bad_value, text + " is not a tag"};
        }
        return Tag{text.substr(1)};
    }

    explicit Tag(std::string word) : word_(std::move(word)) {}
    [[nodiscard]] std::string text() const { return "#" + word_; }
    bool operator==(const Tag&) const = default;
    bool operator<(const Tag& other) const { return word_ < other.word_; }

private:
    std::string word_;

    friend constexpr auto describe(keel::tag<Tag>) { return keel::codec(&Tag::text, &Tag::parse); }
};

struct Post {
    Tag topic{"none"};
    std::vector<Tag> tags;
    std::map<Tag, Tag> aliases;
    std::chrono::seconds age{};
    bool operator==(const Post&) const = default;
};

TEST_CASE("a type with a codec round-trips as a field, an element and a key") {
    CHECK(
        round_trips(Post{Tag{"a"}, {Tag{"b"}}, {{Tag{"c"}, Tag{"d"}}}, std::chrono::seconds{90}}));
}

TEST_CASE("a file knows only the type that a codec saves") {
    CHECK(bytes_of(Tag{"door"}) == bytes_of(std::string{"#door"}));
}

TEST_CASE("a codec's refusal comes back with the value's path and offset") {
    struct Raw {
        std::vector<std::string> tags;
    };
    CHECK(refused(load_as<Post>(Raw{{"#a", "b"}}), errc::bad_value,
                  "Post.tags[1] (offset 36): b is not a tag"));
}

struct Serial {
    const int number = 0;
    bool operator==(const Serial&) const = default;

    friend constexpr auto describe(keel::tag<Serial>) {
        return keel::codec([](const Serial& serial) { return serial.number; },
                           [](int saved) { return Serial{saved}; });
    }
};

TEST_CASE("a const field round-trips through a codec") {
    struct Item {
        Serial serial;
        bool operator==(const Item&) const = default;
    };
    CHECK(round_trips(Item{{42}}));
}

struct Nest {
    std::vector<Nest> inner;

    friend constexpr auto describe(keel::tag<Nest>) {
        return keel::codec([](const Nest& nest) { return nest.inner; },
                           [](std::vector<Nest> saved) { return Nest{std::move(saved)}; });
    }
};

TEST_CASE("a type that its codec saves as a list of itself is refused") {
    CHECK(refused(keel::to_bytes({}, Nest{}), errc::limit_exceeded, "through codecs alone"));
}

} // namespace
