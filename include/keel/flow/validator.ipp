#pragma once

#include <keel/flow/validator.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/nearest.hpp>
#include <keel/core/text.hpp>
#include <keel/flow/graph_state.hpp>
#include <keel/flow/instances.hpp>
#include <keel/flow/node.hpp>
#include <keel/flow/persistence.hpp>
#include <keel/object/cast.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/untyped.hpp>

namespace keel::inline KEEL_ABI::detail {

/// The broad kind of a parameter's value, as one type code. All numbers are of one kind, and so are
/// all handles, strings with enums, and compounds with structs and containers. It is `dynamic` for
/// a variant or an empty value, which may go with any kind.
inline type_code kind_of_parameter(const value& held) {
    const auto code_of = [](part item) {
        if (const untyped_value* const untyped = untyped_in(item)) {
            return untyped->code();
        }
        return item.type != nullptr ? item.type->code : type_code::dynamic;
    };
    inspector look;
    const type_code code = code_of(look.outline(keel_view(held)));
    if (code == type_code::dynamic || code_of(keel_view(held)) == type_code::variant) {
        return type_code::dynamic;
    }
    if (is_number(code) || is_handle(code)) {
        return is_number(code) ? type_code::f64 : type_code::ref;
    }
    if (code == type_code::enumeration) {
        return type_code::string;
    }
    return code >= type_code::list ? type_code::compound : code;
}

/// A parameter's default shows what kind of value its graph expects.
inline result<void> check_parameter(const value& default_value, const value& given) {
    const type_code expected = kind_of_parameter(default_value);
    const type_code found = kind_of_parameter(given);
    if (expected == type_code::dynamic || found == type_code::dynamic || expected == found) {
        return {};
    }
    return make_error(errc::wrong_type, {given.text(), " is not of the same kind as the default, ",
                                         default_value.text()});
}

inline bool is_parameter_node(const any_object* member) noexcept {
    return is<flow::parameter>(member);
}

void graph_validator::validate(const flow::graph& outermost) {
    const graph_state& state = keel_graph_state(outermost);
    is_running_ = state.is_running();
    has_run_ = is_running_ || state.has_own_clock();
    is_resuming_ = has_run_ && !is_running_;
    report("", validate_graph(outermost, "", "the graph").validate());
    for (std::size_t index = 0; state.loaded && index < state.loaded->events.size(); ++index) {
        report(concatenate({"run.events[", index, "]"}), check_event(state.loaded->events[index]));
    }
}

void graph_validator::validate_new_subgraph(const flow::graph& home, flow::subgraph& added,
                                            const std::string& path) {
    has_run_ = true;
    // Of the graphs around `home`, only the number matters. The path has a slash for each.
    for (const char letter : path) {
        if (letter == '/') {
            enclosing_.push_back({});
        }
    }
    enclosing_.push_back({&home, "the graph"});
    report(path, validate_subgraph(added, path).validate());
}

result<void> graph_validator::summary() const {
    if (may_start_ || problems.size() == 1) {
        return may_start_ ? result<void>{} : problems[0];
    }
    std::string listed = concatenate({"the graph has ", problems.size(), " problems"});
    for (std::size_t index = 0; index < problems.size(); ++index) {
        listed += concatenate({" (", index + 1, ") ", problems[index].message()});
    }
    return make_error(problems[0].code(), {listed});
}

void graph_validator::report(const std::string& path, const result<void>& checked) {
    may_start_ = may_start_ && checked.has_value();
    report_minor(path, checked);
}

void graph_validator::report_minor(const std::string& path, const result<void>& checked) {
    may_start_ = may_start_ && (checked.has_value() || is_resuming_);
    if (checked || problems.size() > most_problems) {
        return;
    }
    if (problems.size() == most_problems) {
        problems.push_back(make_error(errc::limit_exceeded,
                                      {"only the first ", most_problems, " problems are listed"}));
    } else {
        problems.push_back(make_error(checked.error().code(), {checked.error().message()}));
        problems.back().set_path(path);
    }
}

graph_size graph_validator::validate_graph(const flow::graph& checked, const std::string& prefix,
                                           std::string_view label) {
    if (const graph_size* const known = checked_.find(&checked)) {
        return *known;
    }
    enclosing_.push_back({&checked, std::string{label}});
    graph_size size;
    for (const auto& [name, member] : checked.nodes()) {
        const std::string path =
            concatenate({prefix, std::string_view{name}.substr(0, longest_node_name)});
        report(path, validate_node_name(name));
        size.add_node(name, validate_node(member.get(), path));
    }
    enclosing_.pop_back();
    checked_[&checked] = size;
    return size;
}

graph_size graph_validator::validate_node(any_object* member, const std::string& path) {
    if (const result<void> claimed = claim_node(member); !claimed) {
        report(path, claimed);
        return {};
    }
    rules_.problems.clear();
    if (const result<const class_info*> info = class_of(host_.types(), *member)) {
        rules_.check_fields(*member, **info);
        rules_.check_constants(*member, **info);
        may_start_ = may_start_ && !rules_.lacks_script;
    } else {
        report(path, info.error());
    }
    for (const error& each : rules_.problems) {
        report_minor(path, each);
    }
    if (const flow::node* const timed = cast<flow::node>(member)) {
        std::vector<error> own;
        timed->on_validate(host_, own);
        for (const error& each : own) {
            report_minor(path, each);
        }
    }
    flow::subgraph* const use = cast<flow::subgraph>(member);
    return use == nullptr ? graph_size{} : validate_subgraph(*use, path);
}

graph_size graph_validator::validate_subgraph(flow::subgraph& use, const std::string& path) {
    flow::graph* inner = nullptr;
    if (const result<void> found = find_definition(use, host_, inner); !found) {
        report(path, found);
        if (use.source.failed()) {
            failed_sources.push_back(std::string{use.source.key()});
        }
        return {};
    }
    const std::string_view label = use.instance ? path : use.source.key();
    if (const result<void> nested = check_nesting(*inner, use, label); !nested) {
        report(path, nested);
        return {};
    }
    // A subgraph that has no instance has never run.
    const bool was_resuming = detail::exchange(is_resuming_, is_resuming_ && use.instance);
    validate_interface(*inner, use, path);
    graph_size size = validate_graph(*inner, concatenate({path, "/"}), label);
    is_resuming_ = was_resuming;
    size.bytes += use.instance ? 0 : sources.saved_size(*inner);
    ++size.depth;
    return size;
}

void graph_validator::validate_interface(const flow::graph& inner, const flow::subgraph& use,
                                         const std::string& path) {
    for (const pin_map* const pins : {&use.inputs, &use.outputs}) {
        const bool is_input = pins == &use.inputs;
        for (const auto& [name, pin] : *pins) {
            find_port_node(inner, name, is_input ? &is_input_node : &is_output_node,
                           is_input ? "input" : "output", path);
            if (pin && !mark_seen(*pin)) {
                report(path, make_error(errc::name_clash,
                                        {"the pin ", name, " is also a node, or another pin"}));
            }
        }
    }
    for (const auto& [name, given] : use.parameters) {
        const auto* const found = cast<flow::parameter>(
            find_port_node(inner, name, &is_parameter_node, "parameter", path));
        // In an instance that has run, a parameter no longer holds its default.
        if (found != nullptr && !(use.instance && has_run_)) {
            report(concatenate({path, "/", name}), check_parameter(found->held.get(), given.get()));
        }
    }
}

result<void> graph_validator::check_event(const flow_event& event) const {
    const ref<any_object> target = event.node.lock();
    // The event of a node that has been removed is no problem: it will be left out.
    if (seen_.find(target.get()) == 0 || event.kind == event_kind::start) {
        return {};
    }
    if (event.kind == event_kind::timer) {
        return is<flow::node>(target.get())
                   ? result<void>{}
                   : make_error(errc::wrong_type, {"the timer is for a ", type_of(*target).name(),
                                                   ", which keeps no time"});
    }
    const class_info* const info = host_.types().find(type_of(*target));
    if (info == nullptr) {
        return {}; // `validate_node` has reported that.
    }
    const result<const port*> slot = find_port(*info, event.slot, member_kind::slot);
    return slot ? result<void>{} : slot.error();
}

result<void> graph_validator::claim_node(const any_object* member) {
    if (member == nullptr) {
        return make_error(errc::wrong_type, {"the name stands for no object"});
    }
    if (is<self_reference_marker>(member)) {
        return make_error(errc::bad_value, {"a graph contains itself, through this node"});
    }
    if (is<flow::graph>(member)) {
        return make_error(errc::wrong_type, {"a graph cannot be a node; use a flow.subgraph"});
    }
    if (!mark_seen(*member) || (is_on_timeline(member) && !is_running_)) {
        return make_error(
            errc::name_clash,
            {"this object is already a node, under another name or in another graph"});
    }
    return {};
}

result<void> graph_validator::check_nesting(const flow::graph& inner, const flow::subgraph& use,
                                            std::string_view label) {
    std::string cycle;
    for (const enclosing_graph& each : enclosing_) {
        if (each.graph == &inner || !cycle.empty()) {
            cycle += concatenate({each.label, " -> "});
        }
    }
    if (!cycle.empty()) {
        return make_error(errc::bad_value, {"a subgraph contains itself: ", cycle, label});
    }
    const graph_size* const known = checked_.find(&inner);
    if (enclosing_.size() + (known != nullptr ? known->depth : 0) > deepest_subgraph) {
        return make_error(errc::limit_exceeded,
                          {"subgraphs nest more than ", deepest_subgraph, " deep"});
    }
    const graph_state& state = keel_graph_state(inner);
    if (state.has_own_clock()) {
        return make_error(errc::bad_value,
                          {"its graph has been started by itself; use one that has not"});
    }
    if ((use.instance && !mark_seen(inner)) || (state.is_running() && !is_running_)) {
        return make_error(errc::name_clash,
                          {"its instance belongs to another subgraph, or is running"});
    }
    return {};
}

bool graph_validator::mark_seen(const any_object& member) {
    std::uint32_t& mark = seen_[&member];
    const bool is_new = mark == 0;
    mark = 1;
    return is_new;
}

any_object* graph_validator::find_port_node(const flow::graph& inner, const std::string& name,
                                            bool (*fits)(const any_object*) noexcept,
                                            std::string_view kind, const std::string& path) {
    if (any_object* const found = own_node(inner, name); fits(found)) {
        return found;
    }
    nearest_name nearest{name};
    for (auto each = inner.nodes().begin();
         each != inner.nodes().end() && hint_comparisons_left_ != 0;
         ++each, --hint_comparisons_left_) {
        if (fits(each->second.get())) {
            nearest.offer(each->first);
        }
    }
    report_minor(
        path, make_error(errc::unknown_name, {"the subgraph has no ", kind, " ", name,
                                              hint_comparisons_left_ != 0 ? nearest.hint() : ""}));
    return nullptr;
}

result<void> prepare_new_subgraph(const flow::graph& home, flow::subgraph& added,
                                  const std::string& path, const flow::host& services) {
    graph_validator validator{services};
    validator.validate_new_subgraph(home, added, path);
    const result<void> valid = validator.summary();
    return valid ? make_instance(added, validator.sources) : valid;
}

} // namespace keel::inline KEEL_ABI::detail
