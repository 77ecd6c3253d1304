#pragma once

#include <keel/inspect/cursor_path.hpp>

#include <keel/core/text.hpp>
#include <keel/core/vector.hpp>

#include <array>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

void keel_retain(cursor_node& node) noexcept {
    node.owners.retain();
}

void keel_release(cursor_node& node) noexcept {
    // This is a loop, because a path may be longer than the stack is deep.
    for (cursor_node* next = &node; next != nullptr && next->owners.release();) {
        if (next->depth == 0) {
            auto* const root = static_cast<cursor_root*>(next);
            const module_pin pin = std::move(root->pin);
            delete root;
            return;
        }
        auto* const last = static_cast<step_node*>(next);
        next = last->parent.detach();
        delete last;
    }
}

cursor_path start_path(const catalog& types, any_object* object, part borrowed, bool is_const,
                       const access_options& options) {
    auto* const root = new cursor_root;
    cursor_path made = cursor_path::adopt(root);
    root->options = options;
    root->types.emplace(types);
    root->object = observe(object);
    root->borrowed = borrowed;
    root->is_const = is_const;
    return made;
}

cursor_path start_path(box<cursor_source> source, code_module& code) {
    auto* const root = new cursor_root;
    root->source = std::move(source);
    root->pin = module_pin{code};
    return cursor_path::adopt(root);
}

cursor_path failed_path(const error& failure) {
    auto* const root = new cursor_root;
    cursor_path made = cursor_path::adopt(root);
    root->status = failure;
    return made;
}

cursor_path extend_path(cursor_path start, cursor_step step) {
    const std::size_t depth = start.get()->depth + 1;
    return cursor_path::adopt(new step_node{{{}, depth}, std::move(start), std::move(step)});
}

inline const cursor_node& parent_of_node(const cursor_node& node) noexcept {
    return *static_cast<const step_node&>(node).parent.get();
}

const cursor_root& root_of_path(const cursor_node& end) noexcept {
    const cursor_node* node = &end;
    while (node->depth != 0) {
        node = &parent_of_node(*node);
    }
    return static_cast<const cursor_root&>(*node);
}

result<void> with_steps(const cursor_node& end,
                        function_ref<result<void>(const cursor_root&, cursor_steps)> use) {
    std::array<const cursor_step*, 8> few{};
    vector<const cursor_step*> many(end.depth > few.size() ? end.depth : 0);
    const cursor_step** const steps = many.empty() ? few.data() : many.data();
    const cursor_node* node = &end;
    for (; node->depth != 0; node = &parent_of_node(*node)) {
        steps[node->depth - 1] = &static_cast<const step_node*>(node)->step;
    }
    return use(static_cast<const cursor_root&>(*node), {steps, end.depth});
}

/// A key as a path has it. There a backslash only makes the next character an ordinary one, so a
/// line break stays as it is.
inline std::string subscript_of(const value& key) {
    const std::string* const plain = key.get_if<std::string>();
    if (plain == nullptr) {
        return concatenate({"[", key.text(), "]"});
    }
    std::string text = "[\"";
    for (const char each : *plain) {
        text.append(each == '"' || each == '\\' ? 1 : 0, '\\').push_back(each);
    }
    return text + "\"]";
}

std::string path_text(const cursor_node& end) {
    std::string text;
    static_cast<void>(with_steps(end, [&](const cursor_root&, cursor_steps steps) {
        for (const cursor_step* const step : steps) {
            if (step->what == cursor_step::to::field) {
                // A document's field may have any name, such as the override `position.x`.
                text += step->name.find_first_of(".[]") == std::string_view::npos
                            ? concatenate({text.empty() ? "" : ".", step->name})
                            : subscript_of(value{step->name});
            } else if (step->what == cursor_step::to::element) {
                text += concatenate({"[", step->index, "]"});
            } else if (step->what == cursor_step::to::entry) {
                text += subscript_of(step->key);
            } else if (step->what == cursor_step::to::key) {
                text += concatenate({"[key ", step->index, "]"});
            }
        }
        return result<void>{};
    }));
    return text;
}

bool is_same_path(const cursor_node& left, const cursor_node& right) {
    if (left.depth != right.depth) {
        return false;
    }
    const cursor_node* one = &left;
    const cursor_node* other = &right;
    for (; one->depth != 0; one = &parent_of_node(*one), other = &parent_of_node(*other)) {
        const cursor_step& ours = static_cast<const step_node*>(one)->step;
        const cursor_step& theirs = static_cast<const step_node*>(other)->step;
        if (ours.what != theirs.what || ours.index != theirs.index || ours.name != theirs.name ||
            (ours.what == cursor_step::to::entry && ours.key != theirs.key)) {
            return false;
        }
    }
    const auto& first = static_cast<const cursor_root&>(*one);
    const auto& second = static_cast<const cursor_root&>(*other);
    // A struct has the address of its first member, so the types count too.
    return first.types && second.types && first.object.get() == second.object.get() &&
           first.borrowed.address == second.borrowed.address &&
           data_type{first.borrowed.type} == data_type{second.borrowed.type};
}

} // namespace keel::inline KEEL_ABI::detail
