#include "workloads/by_name/contenders.hpp"

#include <keel/catalog.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace bench::by_name {
namespace {

struct Monster : keel::object<Monster, monster_data> {
    [[nodiscard]] std::int32_t attack(std::int32_t bonus) const { return level + bonus; }

    friend constexpr auto describe(keel::tag<Monster>) { return keel::member<&Monster::attack>(); }
};

template <int Number>
struct Other : keel::object<Other<Number>> {
    static constexpr char name[]{'O', 't', 'h', 'e', 'r', 'A' + Number, '\0'};

    friend constexpr auto describe(keel::tag<Other>) { return keel::named(name); }
};

template <int... Number>
keel::catalog make_catalog(std::integer_sequence<int, Number...>) {
    return keel::catalog{keel::registry<Other<Number>..., Monster>{}};
}

struct world {
    keel::catalog types = make_catalog(std::make_integer_sequence<int, other_classes>{});
    keel::ref<Monster> monster = keel::make<Monster>();
};

void get(benchmark::State& state) {
    const world in;
    const std::string name = hidden("health");
    time_gets(state, [&] { return *keel::get(in.types, *in.monster, name)->get_if<float>(); });
}

void set(benchmark::State& state) {
    const world in;
    const std::string name = hidden("health");
    time_sets(state, *in.monster, [&](float health) {
        return keel::set(in.types, *in.monster, name, health).has_value();
    });
}

void call(benchmark::State& state) {
    const world in;
    const std::string name = hidden("attack");
    time_calls(state, [&](std::int32_t number) {
        return *keel::call(in.types, *in.monster, name, number)->get_if<std::int32_t>();
    });
}

void create(benchmark::State& state) {
    const world in;
    const std::string name = hidden("Monster");
    time_creations(state, [&] { return in.types.create<Monster>(name).value()->health; });
}

void kept_get(benchmark::State& state) {
    const world in;
    const keel::accessor health = keel::accessor::find<Monster>(in.types, "health").value();
    time_gets(state, [&] { return health.get<float>(*in.monster).value(); });
}

void kept_set(benchmark::State& state) {
    const world in;
    const keel::accessor health = keel::accessor::find<Monster>(in.types, "health").value();
    time_sets(state, *in.monster,
              [&](float given) { return health.set(*in.monster, given).has_value(); });
}

void key(benchmark::State& state) {
    const world in;
    fill_stock(*in.monster);
    time_keys(state, "stock[", "]", [&](const std::string& path) {
        return *keel::get(in.types, *in.monster, path)->get_if<std::int32_t>();
    });
}

void fields(benchmark::State& state) {
    const world in;
    std::vector<keel::ref<Monster>> monsters(monster_count);
    for (keel::ref<Monster>& each : monsters) {
        each = keel::make<Monster>();
    }
    time_visits(state, [&](std::size_t index) {
        std::size_t count = 0;
        keel::for_each_field(in.types, *monsters[index], [&](const keel::cursor& field) {
            if (field.is<float>()) {
                count += field.as<float>().value() > 1 ? 1U : 0U;
            }
        }).value();
        return count;
    });
}

} // namespace

contender with_keel() {
    return {get, set, call, create, kept_get, kept_set, key, fields};
}

} // namespace bench::by_name
