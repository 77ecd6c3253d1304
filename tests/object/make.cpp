#include "support/assertion.hpp"
#include "support/creatures.hpp"
#include "support/no_leaks.hpp"

#include <keel/object.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <new>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace {

using keel::make;
using keel::ref;
using support::no_leaks;

/// An allocator that hands out dirty memory, and checks what comes back.
class own_allocator {
public:
    own_allocator() { REQUIRE(keel::set_object_allocator({&allocate, &deallocate})); }

    ~own_allocator() {
        CHECK(blocks.empty());
        CHECK(keel::set_object_allocator({}));
    }

    /// The size and alignment of each block that is out.
    static inline std::map<void*, std::pair<std::size_t, std::size_t>> blocks;

private:
    static void* allocate(std::size_t size, std::size_t alignment) {
        void* const memory = ::operator new(size, std::align_val_t{alignment});
        blocks[memory] = {size, alignment};
        return std::memset(memory, 0xAB, size);
    }

    static void deallocate(void* memory, std::size_t size, std::size_t alignment) {
        CHECK(blocks[memory] == std::pair{size, alignment});
        blocks.erase(memory);
        ::operator delete(memory, std::align_val_t{alignment});
    }
};

class Holder : public keel::object<Holder> {
public:
    Holder(std::unique_ptr<int> owned, int& borrowed) : value(*owned + borrowed++) {}
    int value;
};

struct Stats {
    int gold;
    float weight;
    int lives = 3;
};

class Heir : public keel::object<Heir, Holder, Stats, zoo::Flying> {
public:
    using object::object;
    [[nodiscard]] int speed() const override { return 0; }
};

class alignas(128) Wide : public keel::object<Wide, zoo::Burning> {};
class Wider : public keel::object<Wider, Wide> {};

bool is_aligned(const void* address, std::size_t alignment) {
    return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

TEST_CASE_METHOD(no_leaks, "make forwards its arguments, and can make a const object") {
    int borrowed = 2;
    const ref<const Holder> holder = make<const Holder>(std::make_unique<int>(5), borrowed);
    CHECK(holder->value == 7);
    CHECK(borrowed == 3);
    CHECK(alive() == 1);
}

TEST_CASE_METHOD(own_allocator, "data bases start at zero, even under an inherited constructor") {
    STATIC_REQUIRE_FALSE(std::is_default_constructible_v<Heir>);
    STATIC_REQUIRE_FALSE(std::is_constructible_v<Heir, int>);
    int borrowed = 1;
    const ref<Heir> heir = make<Heir>(std::make_unique<int>(1), borrowed);
    CHECK(heir->value == 2);
    CHECK(heir->gold == 0);
    CHECK(heir->weight == 0);
    CHECK(heir->lives == 3);
    CHECK(heir->altitude == 0);
    CHECK(keel::is_exactly<Heir>(heir));
}

TEST_CASE_METHOD(no_leaks, "an over-aligned class is made on its alignment") {
    const ref<Wide> wide = make<Wide>();
    const ref<Wide> wider = make<Wider>();
    CHECK(is_aligned(wide.get(), 128));
    CHECK(is_aligned(wider.get(), 128));
}

TEST_CASE_METHOD(own_allocator, "the allocator gets back the size and alignment that it gave") {
    const ref<zoo::Moving> duck = make<zoo::Duck>();
    const ref<zoo::Burning> wide = make<Wider>();
    CHECK(blocks.size() == 2);
    CHECK(blocks[keel::cast<zoo::Duck>(duck.get())].first == sizeof(zoo::Duck));
    CHECK(blocks[keel::cast<Wider>(wide.get())].second == 128);
}

TEST_CASE_METHOD(own_allocator, "the allocator cannot be replaced while an object lives") {
    const ref<zoo::Rock> rock = make<zoo::Rock>();
    CHECK_FALSE(keel::set_object_allocator({}));
}

#if defined(__cpp_exceptions)
class alignas(64) Fragile : public keel::object<Fragile, zoo::Burning> {
public:
    explicit Fragile(keel::weak<Fragile>& observer) : part_(make<zoo::Rock>()), self_(this) {
        observer = this;
        throw std::runtime_error{"broken"};
    }

private:
    ref<zoo::Rock> part_;
    ref<Fragile> self_;
};

TEST_CASE_METHOD(own_allocator, "a constructor that throws leaves no memory and no live handle") {
    keel::weak<Fragile> observer;
    CHECK_THROWS_AS(make<Fragile>(observer), std::runtime_error);
    CHECK(observer.expired());
    CHECK(keel::live_objects() == 0);
}
#endif

#if defined(KEEL_TEST_CAN_FORK)
TEST_CASE("half an allocator, or one that gives no memory, is caught") {
    const auto nothing = [](std::size_t, std::size_t) -> void* { return nullptr; };
    CHECK(support::asserts("keel: an object allocator needs both of its functions",
                           [&] { static_cast<void>(keel::set_object_allocator({nothing})); }));
    CHECK(support::asserts("keel: the object allocator returned no memory", [&] {
        if (keel::set_object_allocator({nothing, [](void*, std::size_t, std::size_t) {}})) {
            make<zoo::Rock>().reset();
        }
    }));
}
#endif

} // namespace
