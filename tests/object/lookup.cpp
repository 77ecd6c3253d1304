#include <keel/core/result.hpp>
#include <keel/object.hpp>
#include <keel/signal.hpp>

#include <catch2/catch_test_macros.hpp>

namespace keel::inline KEEL_ABI::detail {

// Stands for every function of the library's own.
inline void private_helper(const void*) {}

} // namespace keel::inline KEEL_ABI::detail

namespace {

class Usable : public keel::facet<Usable> {};
class Door : public keel::object<Door, Usable> {};

template <class T>
concept exposes_detail = requires(T* argument) { private_helper(argument); };

TEST_CASE("a user's unqualified call never finds one of keel's own functions") {
    STATIC_REQUIRE(exposes_detail<keel::detail::counter>);
    STATIC_REQUIRE(!exposes_detail<Door>);
    STATIC_REQUIRE(!exposes_detail<keel::ref<Usable>>);
    STATIC_REQUIRE(!exposes_detail<keel::signal<int>>);
    STATIC_REQUIRE(!exposes_detail<keel::result<int>>);
}

} // namespace
