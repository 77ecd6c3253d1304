#include "support/memory.hpp"
#include "support/results.hpp"
#include "support/small_stack.hpp"

#include <keel/wire.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cstddef>
#include <vector>

#if defined(__GLIBC__)
#include <ucontext.h>
#endif

// Wires on a stack of 256 KiB.

namespace {

using keel::errc;
using support::on_a_small_stack;
using support::refused;

class Echo : public keel::object<Echo> {
public:
    keel::signal<float> heard;

    /// Fires again, with this many bytes of its own on the stack.
    template <std::size_t Size>
    KEEL_NOINLINE void repeat(float loudness) {
        std::array<volatile char, Size> scratch;
        scratch[static_cast<std::size_t>(loudness)] = 1;
        heard(loudness);
        scratch.back() = scratch[static_cast<std::size_t>(loudness)];
    }

    void light(float loudness) { repeat<64>(loudness); }
    void converting(double loudness) { repeat<2'000>(static_cast<float>(loudness)); }
    void heavy(float loudness) { repeat<60'000>(loudness); }
    void huge(float loudness) { repeat<150'000>(loudness); }

    friend constexpr auto describe(keel::tag<Echo>) {
        return keel::members(keel::member<&Echo::heard>(), keel::member<&Echo::light>(),
                             keel::member<&Echo::converting>(), keel::member<&Echo::heavy>(),
                             keel::member<&Echo::huge>());
    }
};

struct echoes {
    keel::catalog types{keel::registry<Echo>{}};
    std::vector<keel::ref<Echo>> chain{keel::make<Echo>()};
    keel::result<void> outcome;

    void add(const char* slot) {
        const keel::ref<Echo> last = chain.back();
        chain.push_back(keel::make<Echo>());
        REQUIRE(keel::wire(types, *last, "heard", *chain.back(), slot));
    }

    void close_loop(const char* slot) {
        REQUIRE(keel::wire(types, *chain.back(), "heard", *chain.front(), slot));
    }

    void fire() { outcome = keel::fire(types, *chain.front(), "heard", 1.0F); }
};

} // namespace

TEST_CASE("a loop of wires is stopped before the stack ends, whatever its slots take") {
    for (const char* const slot : {"light", "converting", "heavy", "huge"}) {
        echoes ring;
        ring.add("light");
        ring.close_loop(slot);
        on_a_small_stack([&] { ring.fire(); });
        CHECK(refused(ring.outcome, errc::wire_loop, "of wires was stopped"));
    }
}

TEST_CASE("a slot beside a loop has room to run at each turn") {
    echoes ring;
    const auto listener = keel::make<Echo>();
    REQUIRE(keel::wire(ring.types, *ring.chain[0], "heard", *listener, "heavy"));
    ring.close_loop("converting");
    on_a_small_stack([&] { ring.fire(); });
    CHECK(refused(ring.outcome, errc::wire_loop, "a loop of wires"));
}

TEST_CASE_METHOD(echoes, "a chain that fits the stack delivers, though one slot takes most of it") {
    add("huge");
    for (int count = 0; count < 20; ++count) {
        add("light");
    }
    on_a_small_stack([&] { fire(); });
    CHECK(support::succeeded(outcome));
}

#if defined(__linux__)
TEST_CASE_METHOD(echoes, "a chain that is too long for a small stack delivers on a large one") {
    for (int count = 0; count < 150; ++count) {
        add("converting");
    }
    fire();
    CHECK(support::succeeded(outcome));
    on_a_small_stack([&] { fire(); });
    CHECK(refused(outcome, errc::wire_loop, "use a thread with a larger stack"));
}
#endif

#if defined(__GLIBC__) && !defined(KEEL_TEST_IS_SANITIZED)
TEST_CASE_METHOD(echoes, "a loop of wires is stopped in a fiber that the system does not know") {
    close_loop("converting");
    static echoes* running = nullptr;
    running = this;
    std::vector<char> stack(std::size_t{256} * 1024);
    ucontext_t caller;
    ucontext_t fiber;
    REQUIRE(getcontext(&fiber) == 0);
    fiber.uc_stack.ss_sp = stack.data();
    fiber.uc_stack.ss_size = stack.size();
    fiber.uc_link = &caller;
    makecontext(&fiber, +[] { running->fire(); }, 0);
    REQUIRE(swapcontext(&caller, &fiber) == 0);
    CHECK(refused(outcome, errc::wire_loop, "use a thread with a larger stack"));
}
#endif
