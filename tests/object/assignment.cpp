#include <keel/object.hpp>

#include <catch2/catch_test_macros.hpp>

#include <string>
#include <utility>

namespace {

struct Named : keel::facet<Named> {
    std::string name;
};

struct Seen : keel::facet<Seen, Named> {};
struct Heard : keel::facet<Heard, Named> {};
struct Ghost : keel::object<Ghost, Seen, Heard> {};

TEST_CASE("move assignment keeps the data of a facet that is reached by two paths") {
    Ghost source;
    source.name = "a name too long to lie inside the string";
    Ghost target;
    target = std::move(source);
    CHECK(target.name == "a name too long to lie inside the string");
}

} // namespace
