#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/codec/number_pool.hpp>
#include <keel/core/config.hpp>
#include <keel/core/module_links.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/match/class_matcher.hpp>
#include <keel/match/report_builder.hpp>
#include <keel/object/slabs.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace keel::inline KEEL_ABI::detail {

/// Manages the decoder's objects: it numbers them, finds their classes, runs their hooks, and frees
/// those that are not wanted.
///
/// An object is "reached" if the loaded data owns it, directly or through other objects. One that
/// only a dropped field owns is not. It is still read, because a later field or message may own it.
class object_table {
public:
    object_table(decoder& in, class_matcher matching, const schema& known) noexcept
        : in_(in), matcher_(matching), schema_(known) {}

    object_table(const object_table&) = delete;
    object_table& operator=(const object_table&) = delete;
    ~object_table() { release_unreached(); }

    /// By the index of the class's definition.
    vector<class_plan> classes;
    /// The objects of earlier messages whose records come again in this one.
    vector<object_id> updates;
    /// The objects whose records in this message end with the state of an instance.
    vector<any_object*> instances;

    /// The objects that are new in this message.
    [[nodiscard]] std::size_t new_count() const noexcept { return ids_.taken(); }
    [[nodiscard]] decoder::entry& new_at(std::size_t index) noexcept {
        return in_.objects[ids_.taken_at(index)];
    }

    [[nodiscard]] const saved_definition& class_of(object_id id) const noexcept {
        return *schema_.definitions[in_.objects[id - 1].class_index];
    }

    /// These read the Objects section and the Updates section.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool read_new(std::size_t body_size);
    [[nodiscard]] KEEL_API bool read_updates();

    /// Takes the memory of the new objects from the budget, once `read_new` has listed them.
    [[nodiscard]] bool spend_on_new() {
        return in_.spend(new_size_) && in_.spend(new_count(), sizeof(decoder::entry));
    }

    /// Whether this message has made the plan of any class.
    [[nodiscard]] bool has_new_plans() const noexcept { return !decided_.empty(); }

    /// Whether it has plans for the classes that a file's Objects section lists, and for no others.
    /// `tables` are those after the Root section.
    [[nodiscard]] bool plans_exactly(std::span<const std::byte> tables) {
        return tables.empty() ? planned_count_ == 0 : plans_listed_classes(tables);
    }

    /// Forgets the objects of a file, and keeps the plans for another. It returns false if some
    /// class was refused, because that error has a place in this file.
    [[nodiscard]] KEEL_API bool end_file() noexcept;

    /// For a clone or a spawn: makes room for the plans of all classes, and for one more class that
    /// has no codec.
    void prepare_copies() {
        classes.resize(schema_.definitions.size());
        in_.classes.resize(classes.size() + 1);
        class_counts_.resize(classes.size());
    }

    /// Makes the plan for a class, unless it has one.
    KEEL_NOINLINE KEEL_API bool use_class(std::size_t index);

    /// These enclose each copy, in place of `read_new` and `commit`. The caller has entered the
    /// objects, which take `size` bytes, in the decoder.
    void begin_copy(std::uint64_t size) noexcept {
        ids_.take_first(in_.objects.size());
        in_.bulk = slabs::suit(size) ? &slabs_ : nullptr;
    }

    void end_copy() noexcept {
        ids_.take_first(0);
        if (in_.owners.is_on || !decided_.empty()) {
            clear_message();
        }
    }

    /// Reads the number of an object that an earlier message brought.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool get_earlier(object_id& id);

    /// Reads the index of the definition that an earlier object's records have from here on. The
    /// program's class for it must be the same.
    [[nodiscard]] KEEL_API bool read_class_again(object_id id);

    /// Called before objects and arrays are retired. Retiring an unreached object empties its
    /// fields. But if an object that stays owns it, a later message may still reach it. So from now
    /// on such an object counts as reached.
    KEEL_COLD KEEL_API void keep_still_owned(const vector<ownership::node>& leaving);

    /// The writer no longer has this object, and may use its number again.
    KEEL_API void retire(object_id id);

    /// The error for the first class in this message that cannot be loaded, if there is one.
    [[nodiscard]] const result<void>& first_refusal() const noexcept { return first_refusal_; }

    /// Whether any class so far is skipped or retired.
    [[nodiscard]] bool drops_classes() const noexcept { return drops_classes_; }

    /// Called before the records are read. An updated object stays reached if it was before.
    KEEL_API void begin_updates();

    /// Called after the records are read. It fails if an object of a refused class is reached.
    KEEL_NOINLINE KEEL_API result<void> find_reached(report_builder& report);

    /// Calls `on_loaded` for each reached object, after those that it owns as far as cycles allow.
    KEEL_NOINLINE KEEL_API void run_hooks();

    /// Frees the objects that only dropped data owns.
    KEEL_NOINLINE KEEL_API void release_unreached();

    /// One of these ends each message. Rolling back breaks the cycles among the new objects, so
    /// that all of them are freed.
    void commit() noexcept {
        ids_.commit();
        clear_message();
    }

    KEEL_COLD KEEL_API void roll_back();

    /// Pins the modules of the classes that it has objects of, except for its own module.
    KEEL_COLD KEEL_API void pin_classes(module_links& pins) const;

    /// Drops the plans of the classes that it has no objects of.
    KEEL_COLD KEEL_API void forget_unused_classes();

private:
    /// Makes room in each list of classes for the schema's new definitions.
    KEEL_COLD inline void add_definitions();

    /// Null if the node is the root or an array.
    [[nodiscard]] inline const decoder::entry* object_at(ownership::node which) const noexcept;

    /// Whether something besides this table may hold it. For an array that is assumed.
    [[nodiscard]] inline bool may_be_held(ownership::node which) const noexcept;

    /// Empties the object's fields that own other objects, and drops its kept data.
    KEEL_COLD inline void unlink(const decoder::entry& entry);

    KEEL_NOINLINE inline void release(std::size_t index, bool must_unlink);

    KEEL_NOINLINE KEEL_API bool plans_listed_classes(std::span<const std::byte> tables);

    void clear_message() noexcept {
        updates.clear();
        reached_updates_.clear();
        reached_.clear();
        decided_.clear();
        if (!first_refusal_) {
            first_refusal_ = {};
        }
    }

    decoder& in_;
    class_matcher matcher_;
    const schema& schema_;
    /// How many objects it has of each class, by index.
    vector<std::size_t> class_counts_;
    slabs slabs_;
    number_pool ids_;
    /// The `updates` that were reached before this message.
    vector<object_id> reached_updates_;
    /// What this message has reached, in the order for hooks.
    vector<ownership::node> reached_;
    /// The classes whose plans this message has made.
    vector<std::size_t> decided_;
    result<void> first_refusal_;
    bool drops_classes_ = false;
    /// The size of this message's new objects, in bytes.
    std::uint64_t new_size_ = 0;
    /// How many plans have been made, and how often `plans_exactly` has looked at them.
    std::size_t planned_count_ = 0;
    std::uint64_t comparisons_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/object_table.ipp>
#endif
