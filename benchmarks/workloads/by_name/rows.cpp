// Gets and sets a field, calls a function and creates an object, each by a name that is known only
// at run time.

#include "harness/row.hpp"
#include "workloads/by_name/contenders.hpp"

namespace bench::by_name {
namespace {

/// A row in which each library looks the name up.
row looked_up(const char* name, work contender::* job) {
    return {.name = name,
            .keel = with_keel().*job,
            .peers = {{"entt::meta", with_entt().*job, at_most(1)},
                      {"RTTR", with_rttr().*job, at_most(1)}}};
}

row against_entt(const char* name, work contender::* job, const char* peer_name, double factor) {
    return {.name = name,
            .keel = with_keel().*job,
            .peers = {{peer_name, with_entt().*job, at_most(factor)}}};
}

const registration get_row{looked_up("by_name/get", &contender::get)};
const registration set_row{looked_up("by_name/set", &contender::set)};
const registration call_row{looked_up("by_name/call", &contender::call)};
const registration create_row{looked_up("by_name/create", &contender::create)};
const registration key_row{against_entt("by_name/map_key", &contender::key, "entt::meta", 1.5)};
const registration kept_get_row{
    against_entt("accessor/get", &contender::kept_get, "entt::meta_data", 0.5)};
const registration kept_set_row{
    against_entt("accessor/set", &contender::kept_set, "entt::meta_data", 0.5)};
const registration fields_row{
    against_entt("cursor/for_each_field", &contender::fields, "entt::meta", 0.5)};

} // namespace
} // namespace bench::by_name
