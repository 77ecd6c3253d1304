// RTTR at its fastest: the type is kept, and a new object is a raw pointer.

#include "workloads/by_name/contenders.hpp"

#if defined(KEEL_PEER_RTTR)
#include <rttr/registration>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

namespace bench::by_name {
namespace {

struct RttrMonster : monster_data {
    [[nodiscard]] std::int32_t attack(std::int32_t bonus) const { return level + bonus; }
};

/// RTTR cannot register a template whose argument is a number, so the class is nested in it.
template <std::size_t Number>
struct RttrOther {
    struct type {};
    static constexpr char name[]{'O', 't', 'h', 'e', 'r', 'A' + Number, '\0'};
};

/// A member of the base as one of the monster, so that RTTR need not convert the object.
template <class Member>
Member RttrMonster::* own(Member monster_data::* member) {
    return member;
}

template <std::size_t... Number>
rttr::type describe(std::index_sequence<Number...>) {
    (rttr::registration::class_<typename RttrOther<Number>::type>(RttrOther<Number>::name), ...);
    rttr::registration::class_<RttrMonster>("Monster")
        .constructor<>()(rttr::policy::ctor::as_raw_ptr)
        .property("name", own(&monster_data::name))
        .property("level", own(&monster_data::level))
        .property("is_awake", own(&monster_data::is_awake))
        .property("health", own(&monster_data::health))
        .property("speed", own(&monster_data::speed))
        .property("mass", own(&monster_data::mass))
        .property("stock", own(&monster_data::stock))
        .method("attack", &RttrMonster::attack);
    return rttr::type::get<RttrMonster>();
}

rttr::type monster_type() {
    static const rttr::type type = describe(std::make_index_sequence<other_classes>{});
    return type;
}

struct world {
    rttr::type type = monster_type();
    RttrMonster monster;
};

void get(benchmark::State& state) {
    world in;
    const std::string name = hidden("health");
    time_gets(state,
              [&] { return in.type.get_property(name).get_value(in.monster).get_value<float>(); });
}

void set(benchmark::State& state) {
    world in;
    const std::string name = hidden("health");
    time_sets(state, in.monster, [&](float health) {
        return in.type.get_property(name).set_value(in.monster, health);
    });
}

void call(benchmark::State& state) {
    world in;
    const std::string name = hidden("attack");
    time_calls(state, [&](std::int32_t number) {
        return in.type.get_method(name).invoke(in.monster, number).get_value<std::int32_t>();
    });
}

void create(benchmark::State& state) {
    const world in;
    const std::string name = hidden("Monster");
    time_creations(state, [&] {
        const auto* const made = rttr::type::get_by_name(name).create().get_value<RttrMonster*>();
        const float health = made->health;
        delete made;
        return health;
    });
}

} // namespace

contender with_rttr() {
    return {get, set, call, create};
}

} // namespace bench::by_name
#else
bench::by_name::contender bench::by_name::with_rttr() {
    return {};
}
#endif
