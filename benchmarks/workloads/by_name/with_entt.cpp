// EnTT at its fastest: the type and the context are kept, and fields are given by reference.

#include "workloads/by_name/contenders.hpp"

#if defined(KEEL_PEER_ENTT)
#include <entt/core/hashed_string.hpp>
#include <entt/meta/container.hpp>
#include <entt/meta/factory.hpp>
#include <entt/meta/meta.hpp>
#include <entt/meta/resolve.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace bench::by_name {
namespace {

struct Monster : monster_data {
    [[nodiscard]] std::int32_t attack(std::int32_t bonus) const { return level + bonus; }
};

template <int Number>
struct Other {};

entt::id_type id_of(const std::string& name) {
    return entt::hashed_string::value(name.data(), name.size());
}

template <int... Number>
entt::meta_type describe(entt::meta_ctx& context, std::integer_sequence<int, Number...>) {
    (entt::meta_factory<Other<Number>>{context}.type(id_of("Other" + std::to_string(Number))), ...);
    entt::meta_factory<Monster>{context}
        .type(id_of("Monster"))
        .data<&Monster::name, entt::as_ref_t>(id_of("name"))
        .data<&Monster::level, entt::as_ref_t>(id_of("level"))
        .data<&Monster::is_awake, entt::as_ref_t>(id_of("is_awake"))
        .data<&Monster::health, entt::as_ref_t>(id_of("health"))
        .data<&Monster::speed, entt::as_ref_t>(id_of("speed"))
        .data<&Monster::mass, entt::as_ref_t>(id_of("mass"))
        .data<&Monster::stock, entt::as_ref_t>(id_of("stock"))
        .func<&Monster::attack>(id_of("attack"));
    return entt::resolve<Monster>(context);
}

struct world {
    entt::meta_ctx context;
    entt::meta_type type = describe(context, std::make_integer_sequence<int, other_classes>{});
    Monster monster;
};

void get(benchmark::State& state) {
    world in;
    const std::string name = hidden("health");
    time_gets(state, [&] { return in.type.data(id_of(name)).get(in.monster).cast<float>(); });
}

void set(benchmark::State& state) {
    world in;
    const std::string name = hidden("health");
    time_sets(state, in.monster,
              [&](float health) { return in.type.data(id_of(name)).set(in.monster, health); });
}

void call(benchmark::State& state) {
    world in;
    const std::string name = hidden("attack");
    time_calls(state, [&](std::int32_t number) {
        return in.type.func(id_of(name)).invoke(in.monster, number).cast<std::int32_t>();
    });
}

void create(benchmark::State& state) {
    const world in;
    const std::string name = hidden("Monster");
    time_creations(state, [&] {
        return entt::resolve(in.context, id_of(name)).construct().cast<const Monster&>().health;
    });
}

void kept_get(benchmark::State& state) {
    world in;
    const entt::meta_data health = in.type.data(id_of("health"));
    time_gets(state, [&] { return health.get(in.monster).cast<float>(); });
}

void kept_set(benchmark::State& state) {
    world in;
    const entt::meta_data health = in.type.data(id_of("health"));
    time_sets(state, in.monster, [&](float given) { return health.set(in.monster, given); });
}

void key(benchmark::State& state) {
    world in;
    fill_stock(in.monster);
    const std::string name = hidden("stock");
    time_keys(state, "", "", [&](const std::string& wanted) {
        entt::meta_associative_container stock =
            in.type.data(id_of(name)).get(in.monster).as_associative_container();
        return stock.find(entt::forward_as_meta(in.context, wanted))->second.cast<std::int32_t>();
    });
}

void fields(benchmark::State& state) {
    const world in;
    std::vector<std::unique_ptr<Monster>> monsters(monster_count);
    for (std::unique_ptr<Monster>& each : monsters) {
        each = std::make_unique<Monster>();
    }
    const entt::type_info& wanted = entt::type_id<float>();
    time_visits(state, [&](std::size_t index) {
        std::size_t count = 0;
        for (const auto& [id, field] : in.type.data()) {
            if (field.type().info() == wanted) {
                count += field.get(*monsters[index]).cast<float>() > 1 ? 1U : 0U;
            }
        }
        return count;
    });
}

} // namespace

contender with_entt() {
    return {get, set, call, create, kept_get, kept_set, key, fields};
}

} // namespace bench::by_name
#else
bench::by_name::contender bench::by_name::with_entt() {
    return {};
}
#endif
