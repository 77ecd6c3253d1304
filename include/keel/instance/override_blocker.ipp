#pragma once

#include <keel/instance/override_blocker.hpp>

#include <keel/core/tables.hpp>

namespace keel::inline KEEL_ABI::detail {

bool override_blocker::block_mentions(instance_stub& stub, std::size_t index, loss_test is_lost) {
    override_value& given = stub.overrides[index];
    bool has_lost = false;
    for_each_handle(given.saved.value, [&](object_id node, bool is_ref) {
        has_lost = has_lost || is_lost(node, is_ref);
    });
    if (!has_lost || given.is_blocked) {
        return false;
    }
    if (!given.name->inserts() || !is_handle_list(*given.saved.type)) {
        return given.is_blocked = true;
    }
    const bool owns = given.saved.type->parts[0].code == type_code::ref;
    const auto stays = [&](object_id node) { return node == 0 || !is_lost(node, owns); };
    override_value lost = given;
    lost.is_blocked = true;
    lost.saved.value =
        filter_handles(graph_, given.saved, [&](object_id node) { return !stays(node); });
    given.saved.value = filter_handles(graph_, given.saved, stays);
    is_empty_list(given.saved.value) ? given = lost : stub.overrides.push_back(lost);
    return true;
}

bool override_blocker::pass_over(instance_stub& stub, std::size_t index, loss_test is_lost) {
    override_value& given = stub.overrides[index];
    if (given.name->what != action::set || is_handle(given.saved.type->code)) {
        return block_mentions(stub, index, is_lost);
    }
    if (!given.is_blocked) {
        for_each_handle(given.saved.value, [&](object_id node, bool is_ref) {
            if (is_lost(node, is_ref) && reported_[graph_[node].id.data()]++ == 0) {
                findings_.push_back({load_report::kind::change,
                                     concatenate({graph_[stub.root].id, " -> ", graph_[node].id}),
                                     1, false});
            }
        });
        given.saved.value =
            editor_.without(given.saved, [&](object_id node) { return is_lost(node, true); });
    }
    return false;
}

bool override_blocker::block_moves(bool has_new_place) {
    bool has_blocked = false;
    for (instance_stub& stub : graph_.stubs) {
        number_table lost;
        for (std::size_t index = 0; is_living(stub.root) && index < stub.overrides.size();
             ++index) {
            const override_value& each = stub.overrides[index];
            if (each.name->what == action::move && each.outcome == fate::applied &&
                !is_living(stub.shift + stub.base->find(each.name->member))) {
                lost[stub.shift + stub.base->find(each.name->member)] = index;
            }
        }
        for (std::size_t index = 0; !lost.empty() && index < stub.overrides.size(); ++index) {
            if (has_new_place) {
                block_mentions(stub, index, [&](object_id node, bool is_ref) {
                    return is_ref && lost.contains(graph_.resolve(node));
                });
            } else if (stub.overrides[index].outcome != fate::orphaned) {
                for_each_handle(stub.overrides[index].saved.value,
                                [&](object_id node, bool is_ref) {
                                    lost.erase(is_ref ? graph_.resolve(node) : 0);
                                });
            }
        }
        lost.for_each([&](const number_table::entry& each) {
            has_blocked = stub.overrides[static_cast<std::size_t>(each.second)].is_blocked = true;
        });
    }
    return has_blocked;
}

bool override_blocker::block_rest() {
    bool has_blocked = false;
    for (instance_stub& stub : graph_.stubs) {
        for (std::size_t index = 0; is_living(stub.root) && index < stub.overrides.size();
             ++index) {
            override_value& each = stub.overrides[index];
            if (each.outcome == fate::orphaned || each.name->what == action::remove) {
                continue;
            }
            if (!is_living(stub.shift + stub.base->find(each.name->member))) {
                each.outcome = fate::orphaned;
            } else {
                has_blocked = pass_over(stub, index,
                                        [this](object_id node, bool is_ref) {
                                            return !is_ref && !is_living(node);
                                        }) ||
                              has_blocked;
            }
        }
    }
    return has_blocked;
}

} // namespace keel::inline KEEL_ABI::detail
