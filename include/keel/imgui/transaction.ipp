#pragma once

#include <keel/imgui/transaction.hpp>

#include <keel/inspect/inspect.hpp>
#include <keel/patch/snapshot.hpp>

#include <compare>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

saved_value::saved_value(const cursor& place)
    : is_document_handle_(place.types() == nullptr &&
                          (is_handle(place.what()) || place.what() == cursor::kind::object)),
      object_(is_document_handle_ && place.target() ? place.target() : cursor{}),
      copy_(is_document_handle_ ? result<value>{value{}} : place.get()) {}

result<void> saved_value::write_to(const cursor& place) const {
    if (is_document_handle_) {
        return place.point_at(object_);
    }
    if (!copy_) {
        return copy_.error();
    }
    // A setter may have changed a read-only field inside the value since it was saved.
    const result<void> status = place.set(*copy_, {.checks_ranges = false});
    return status || status.error().code() != errc::not_writable
               ? status
               : place.set(*copy_, {.checks_ranges = false, .replaces_whole = true});
}

result<void> saved_value::insert_in(const cursor& container, std::size_t index,
                                    const value& key) const {
    if (!copy_) {
        return copy_.error();
    }
    const bool is_map = container.what() == cursor::kind::map;
    if (!is_document_handle_) {
        const access_options any_number{.checks_ranges = false};
        return status_of(is_map ? container.insert_key(key, *copy_, any_number)
                                : container.insert(index, *copy_, any_number));
    }
    const result<cursor> added = is_map ? container.insert_key(key) : container.insert(index);
    result<void> status = added ? added->point_at(object_) : added.error();
    if (added && !status) {
        static_cast<void>(is_map ? container.erase_key(key) : container.erase(index));
    }
    return status;
}

bool saved_value::differs_from(const cursor& place) const {
    if (is_document_handle_) {
        return place.target() != object_;
    }
    const result<value> now = copy_ ? place.get() : copy_;
    if (!now) {
        return false;
    }
    // A NaN is not equal to itself, but its text is.
    const std::partial_ordering order = *now <=> *copy_;
    return order == std::partial_ordering::unordered ? now->text() != copy_->text()
                                                     : std::is_neq(order);
}

void transaction::add(const cursor& place, std::function<result<void>()> undo) {
    has_changed_ = true;
    if (ref<any_object> owner = place.owner()) {
        owners_.push_back(std::move(owner));
    } else {
        // A plain value can only be part of a history's root. No history has a document.
        is_everywhere_ = is_everywhere_ || place.types() != nullptr;
    }
    if (undo) {
        undo_steps_.push_back(std::move(undo));
    }
}

void transaction::keep_state_of(const catalog& types, const ref<any_object>& root) {
    if (root && saved_.insert(keel::inspect(types, *root).identity()).second) {
        undo_steps_.emplace_back([root, old = take_snapshot(types, *root)] {
            return old ? restore(*old, *root) : old.error();
        });
    }
}

result<void> transaction::run(const cursor& place, const std::function<result<void>()>& edit,
                              std::function<result<void>()> undo) {
    // A container's setter may sort or cut what it is given, so `undo` alone may not be enough.
    if (keeps_old_values_ && place.can_resize() && saved_.insert(place.identity()).second) {
        undo_steps_.emplace_back([place, old = saved_value{place}] {
            return old.differs_from(place) ? old.write_to(place) : result<void>{};
        });
    }
    const ref<any_object> alive = place.owner();
    result<void> status = edit();
    if (status) {
        add(place, std::move(undo));
    }
    return status;
}

result<void> transaction::change(const cursor& place, const std::function<result<void>()>& edit) {
    // Comparing would not do here: two alternatives of a variant may have equal values.
    std::function<result<void>()> undo;
    if (keeps_old_values_) {
        undo = [place, old = saved_value{place}] { return old.write_to(place); };
    }
    return run(place, edit, std::move(undo));
}

result<void> transaction::set(const cursor& place, const value& given) {
    return change(place, [&] { return place.set(given); });
}

result<void> transaction::insert(const cursor& container, std::size_t index) {
    return run(
        container, [&] { return status_of(container.insert(index)); },
        [container, index] { return container.erase(index); });
}

inline result<void> require_new_key(const cursor& container, const value& key) {
    if (container.has_unique_keys() && container.at_key(key)) {
        return error{errc::bad_value, "the key " + key.text() + " is there already"};
    }
    return {};
}

result<void> transaction::insert_key(const cursor& container, const value& key) {
    return require_new_key(container, key).and_then([&] {
        return run(
            container, [&] { return status_of(container.insert_key(key)); },
            [container, key] { return container.erase_key(key); });
    });
}

result<void> transaction::insert_object(const cursor& container, std::size_t index,
                                        const value& key, const cursor& object) {
    const saved_value handle{object};
    const bool has_keys = container.has_keys();
    const value known_by = container.what() == cursor::kind::map ? key : handle.get();
    return require_new_key(container, known_by).and_then([&] {
        return run(
            container, [&] { return handle.insert_in(container, index, key); },
            [=] { return has_keys ? container.erase_key(known_by) : container.erase(index); });
    });
}

result<void> transaction::erase(const cursor& container, std::size_t index, const value& key) {
    const bool goes_by_key = container.has_unique_keys();
    std::function<result<void>()> undo;
    if (keeps_old_values_) {
        const saved_value old{goes_by_key ? container.at_key(key) : container[index]};
        undo = [=] { return old.insert_in(container, container.has_keys() ? 0 : index, key); };
    }
    return run(
        container, [&] { return goes_by_key ? container.erase_key(key) : container.erase(index); },
        std::move(undo));
}

result<void> transaction::move(const cursor& list, std::size_t from, std::size_t to) {
    return run(
        list, [&] { return list.move(from, to); },
        [list, from, to] { return list.move(to, from); });
}

error transaction::roll_back(const error& cause) {
    result<void> status;
    for (; !undo_steps_.empty(); undo_steps_.pop_back()) {
        if (const result<void> undone = undo_steps_.back()(); !undone) {
            status = undone;
        }
    }
    if (status) {
        has_changed_ = has_unknown_change_;
        return cause;
    }
    return {cause.code(), cause.reason() + ". An earlier change could not be taken back: " +
                              status.error().message()};
}

result<void> transaction::record(history* edits, std::string_view label, bool merges) const {
    if (edits == nullptr || !has_changed_ || (owners_.empty() && !is_everywhere_)) {
        return {};
    }
    const result<void> status =
        is_everywhere_ ? (merges ? edits->merge(label) : edits->commit(label))
                       : (merges ? edits->merge(label, owners_) : edits->commit(label, owners_));
    return status ? status
                  : error{status.error().code(),
                          "the change was made, but cannot be undone: " + status.error().message()};
}

} // namespace keel::inline KEEL_ABI::imgui::detail
