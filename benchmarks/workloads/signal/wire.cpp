// Fires at one slot that is not inlined, through a wire made by name and through a connection.

#include "harness/row.hpp"

#include <keel/wire.hpp>

#include <cstdint>

namespace {

class dial : public keel::object<dial> {
public:
    keel::signal<float> turned;

    friend constexpr auto describe(keel::tag<dial>) { return keel::member<&dial::turned>(); }
};

class gauge : public keel::object<gauge> {
public:
    KEEL_NOINLINE void add(float amount) { total += static_cast<std::int64_t>(amount); }
    KEEL_NOINLINE void add_double(double amount) { total += static_cast<std::int64_t>(amount); }

    std::int64_t total = 0;

    friend constexpr auto describe(keel::tag<gauge>) {
        return keel::members(keel::member<&gauge::total>(), keel::member<&gauge::add>(),
                             keel::member<&gauge::add_double>());
    }
};

void fire(benchmark::State& state, const dial& sender, const gauge& target) {
    for ([[maybe_unused]] const auto iteration : state) {
        sender.turned(3);
    }
    bench::verify(target.total == 3 * state.max_iterations, "the slot missed a firing");
}

bench::loop through_wire(const char* slot) {
    return [slot](benchmark::State& state) {
        const keel::catalog types{keel::registry<dial, gauge>{}};
        const auto sender = keel::make<dial>();
        const auto target = keel::make<gauge>();
        bench::verify(keel::wire(types, *sender, "turned", *target, slot).has_value(),
                      "the wire was refused");
        fire(state, *sender, *target);
    };
}

template <auto Slot>
void through_connection(benchmark::State& state) {
    const auto sender = keel::make<dial>();
    const auto target = keel::make<gauge>();
    sender->turned.connect<Slot>(target);
    fire(state, *sender, *target);
}

const bench::registration wire_row{{
    .name = "signal: wire",
    .keel = through_wire("add"),
    .peers = {{"connect", through_connection<&gauge::add>, bench::at_most(1.5)}},
}};

const bench::registration converting_wire_row{{
    .name = "signal: wire, float to double",
    .keel = through_wire("add_double"),
    .peers = {{"connect", through_connection<&gauge::add_double>}},
}};

} // namespace
