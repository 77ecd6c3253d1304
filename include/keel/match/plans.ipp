#pragma once

#include <keel/match/plans.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

plan_node& plan_graph::add(bool for_whole_stream) {
    vector<box<plan_node>>& nodes = for_whole_stream ? stream_nodes_ : message_nodes_;
    return *unsettled_.push_back(nodes.push_back(make_box<plan_node>()).get());
}

void plan_graph::spread(plan_node& node, plan_node::fit quality, const error* cause) {
    for (vector<plan_node*> left{&node}; !left.empty();) {
        plan_node& next = *left.back();
        left.pop_back();
        if (next.quality < quality) {
            next.quality = quality;
            next.failure = cause;
            for (plan_node* const user : next.users) {
                left.push_back(user);
            }
        }
    }
}

plan_node* plan_graph::fail(plan_node& node, error cause) {
    if (node.quality != plan_node::fit::fails) {
        node.own_failure = std::move(cause);
        worsen(node, plan_node::fit::fails, &node.own_failure.error());
    }
    return &node;
}

const plan* plan_graph::use(plan_node& user, plan_node* part) {
    if (part != nullptr) {
        if (!part->is_settled) {
            part->users.push_back(&user);
        }
        worsen(user, part->quality, part->failure);
    }
    return part;
}

result<const plan*> plan_graph::settle(const plan_node* top) {
    const auto if_different = [](const plan* how) {
        return fit_of(static_cast<const plan_node*>(how)) == plan_node::fit::exact ? nullptr : how;
    };
    for (plan_node* const each : unsettled_) {
        for (const plan*& part : each->parts) {
            part = if_different(part);
        }
        for (plan::step& step : each->steps) {
            step.how = if_different(step.how);
        }
        each->users.clear();
        each->is_settled = true;
    }
    unsettled_.clear();
    if (fit_of(top) == plan_node::fit::fails) {
        return *top->failure;
    }
    return if_different(top);
}

} // namespace keel::inline KEEL_ABI::detail
