#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function.hpp>
#include <keel/core/result.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/object/ref.hpp>
#include <keel/patch/history.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// A value that was read from a place, so that it can be put back there or somewhere else.
class saved_value {
public:
    /// Also takes an object, which is saved as a handle to it.
    KEEL_API explicit saved_value(const cursor& place);

    /// These take a number that is outside its range, since the place had it before.
    KEEL_API result<void> write_to(const cursor& place) const;
    KEEL_API result<void> insert_in(const cursor& container, std::size_t index,
                                    const value& key) const;

    /// Whether it could be read, and the place now has another value.
    [[nodiscard]] KEEL_API bool differs_from(const cursor& place) const;

    [[nodiscard]] value get() const { return copy_.value_or(value{}); }

private:
    /// A document's handle has no value, and is saved as its object.
    bool is_document_handle_;
    cursor object_;
    result<value> copy_;
};

/// Makes several edits that succeed or fail together, and records them as one undo step.
class transaction {
public:
    /// One edit that fails changes nothing, so a transaction of one edit need not keep old values.
    explicit transaction(bool has_several_edits) : keeps_old_values_(has_several_edits) {}

    void expect_several_edits() noexcept { keeps_old_values_ = true; }

    /// Runs an edit that changes only this place.
    KEEL_API result<void> change(const cursor& place, const std::function<result<void>()>& edit);

    KEEL_API result<void> set(const cursor& place, const value& given);

    /// Adds a default element, or gives an optional its value.
    KEEL_API result<void> insert(const cursor& container, std::size_t index);

    /// Adds a key with a default value. It fails if the key is there and cannot come twice.
    KEEL_API result<void> insert_key(const cursor& container, const value& key);

    /// Adds a handle to an object. Only a map uses the key.
    KEEL_API result<void> insert_object(const cursor& container, std::size_t index,
                                        const value& key, const cursor& object);

    /// Goes by the key if the container has unique ones, and otherwise by the index.
    KEEL_API result<void> erase(const cursor& container, std::size_t index, const value& key);

    KEEL_API result<void> move(const cursor& list, std::size_t from, std::size_t to);

    /// Notes a change to this place's object that the caller has made. `undo` takes it back.
    KEEL_API void add(const cursor& place, std::function<result<void>()> undo);

    /// Keeps the state of an object and of all that it owns, for `roll_back` to restore.
    KEEL_API void keep_state_of(const catalog& types, const ref<any_object>& root);

    /// Notes a change that may have reached any object, and that cannot be taken back.
    void add_unknown_change() { has_changed_ = has_unknown_change_ = is_everywhere_ = true; }

    /// Takes every edit back. It returns `cause`, which it adds to if that is refused too.
    KEEL_API error roll_back(const error& cause);

    [[nodiscard]] bool has_changed() const noexcept { return has_changed_; }

    /// Commits or merges the changed objects. `edits` may be null.
    KEEL_API result<void> record(history* edits, std::string_view label, bool merges) const;

    /// Something to tell the user if all goes well, such as what a slot has returned.
    std::string note;

private:
    /// Runs an edit, and keeps the one that takes it back.
    KEEL_API result<void> run(const cursor& place, const std::function<result<void>()>& edit,
                              std::function<result<void>()> undo);

    bool keeps_old_values_;
    bool has_changed_ = false;
    bool has_unknown_change_ = false;
    /// Whether the history must look at the whole graph.
    bool is_everywhere_ = false;
    std::vector<ref<any_object>> owners_;
    std::vector<std::function<result<void>()>> undo_steps_;
    /// The identities of the places whose whole values have been saved.
    std::unordered_set<std::uint64_t> saved_;
};

inline result<void> status_of(const result<cursor>& made) {
    return made ? result<void>{} : made.error();
}

inline bool is_handle(cursor::kind what) noexcept {
    return what == cursor::kind::ref || what == cursor::kind::weak;
}

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/transaction.ipp>
#endif
