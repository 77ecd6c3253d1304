#pragma once

#include <keel/archive/load_parts.hpp>
#include <keel/archive/plan_cache.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/instances.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/options.hpp>
#include <keel/patch/patch_data.hpp>
#include <keel/patch/value_walker.hpp>
#include <keel/value/held.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// What a caller that goes on tracking the graph needs to know, even if a hook throws.
struct patch_outcome {
    bool is_written = false;
    /// For each of the patch's arrays, the one in memory. It is empty if that was not needed.
    vector<weak_array> arrays;
    /// The same for those that stand for what a `std::shared_ptr` leads to: its address.
    vector<const void*> values;
    /// If the caller sets it, it is called once all is written and before any hook runs.
    const function_ref<void()>* before_hooks = nullptr;
};

/// Turns the saved values of a patch into C++ values, by the rules of a load. It makes the patch's
/// new objects, and reads handles as the objects that the caller has found for them. It changes no
/// object that was there before, except to make wires.
///
/// One of these serves the patches of one schema, and waits in a `plan_cache` between them.
class patch_loader final : public cached_plans, private load_parts, private value_visitor {
public:
    /// Provides the loader for one patch. Unless `commit` is called, its end frees the new objects.
    class lease {
    public:
        KEEL_API lease(const catalog& types, const patch_view& patch, const apply_options& options);
        lease(const lease&) = delete;
        lease& operator=(const lease&) = delete;
        KEEL_API ~lease();

        patch_loader& operator*() const noexcept { return *loader_; }

    private:
        plan_lease plans_;
        patch_loader* loader_;
    };

    /// Its own copy of the patch's schema. All types that it is given must be from this.
    [[nodiscard]] schema& known_types() const noexcept { return *schema_.get(); }
    [[nodiscard]] KEEL_API result<const vector<const saved_type*>*>
    fields_of(std::size_t definition);

    [[nodiscard]] report_builder& report() noexcept { return report_; }

    // Step 1: say what the patch's numbers stand for, the new objects first.

    KEEL_API void add_new_object(const object_change& made);
    /// `target` may be null for an object outside the graph, which is then read as empty.
    KEEL_API void add_object(object_id number, object_ptr target);
    /// Makes the patch's array with this index stand for one that is in memory.
    KEEL_API void share_array(std::size_t index, array_ptr block, const type_identity& element);

    /// Step 2: makes the new objects, and fills their fields. One that mentions a missing object
    /// gets an empty handle, if `on_missing` allows that.
    KEEL_API result<void>
    make_objects(function_ref<result<void>(object_id owner, object_id missing)> on_missing);

    // Step 3: read the values.

    /// The object for one of the patch's numbers, or null.
    [[nodiscard]] KEEL_API any_object* object_at(object_id number) const noexcept;

    /// Whether the number is of an object that was there before.
    [[nodiscard]] bool is_old(object_id number) const noexcept {
        return numbers_[number - 1] > new_objects_.size();
    }

    /// Whether the number is of an object in the graph that was neither found nor made.
    [[nodiscard]] bool is_missing(object_id number) const noexcept {
        return number != 0 && numbers_[number - 1] == 0 &&
               patch_->data.objects[number - 1].id.get() != nullptr;
    }

    /// Fills the empty `made`. If the value mentions a missing object, it only sets `missing`.
    KEEL_API result<void> read(const saved_type& saved, std::string_view bytes, const shape& type,
                               held& made, object_id& missing);

    /// The plan for reading one type as another.
    matcher::matched match(const saved_type& saved, const shape& type) {
        return plans_.match_value(saved, type);
    }

    /// The fields that an object of the class keeps: `action` is `kept` for each of them.
    struct keeping {
        counted_ptr<kept_class> layout;
        /// Null if it keeps none.
        const plan_node* how;
    };

    KEEL_API result<keeping> keeping_of(std::size_t definition);
    KEEL_API result<void> read_kept(const saved_type& saved, std::string_view bytes, datum& made);

    /// Reads the one of the `state_fields` that has this index.
    KEEL_COLD KEEL_API result<void> read_state(const saved_type& saved, std::string_view bytes,
                                               std::size_t index, instance_state& made);

    /// Step 4: finds which new objects the values own.
    KEEL_API result<void> end_values();

    // Step 5: make the wires.

    /// The constants of a wire, with the loader's numbers. Two wires with equal ones are alike.
    KEEL_API std::string constants_of(const saved_wire& wire, std::string_view constants,
                                      object_id& missing);

    /// Lists a wire. Both its objects must be there.
    KEEL_API void add_wire(const saved_wire& wire, std::string_view head,
                           std::string_view constants);

    /// The object is to have just the wires that are listed for it, so it gives up its others.
    void replace_wires_of(const any_object& sender) { wires_.note_wired(sender, true); }

    KEEL_API result<void> connect();

    /// Step 6: lets go of the objects that were there before, and runs the new ones' hooks.
    /// `outcome` may be null.
    KEEL_API void commit(patch_outcome* outcome = nullptr);

private:
    KEEL_COLD inline patch_loader(const catalog& classes, const patch_view& patch, unknown policy,
                                  const apply_options& options);

    inline void begin(const patch_view& patch, const apply_options& options);

    /// Releases all that it holds of the patch. It returns the size for `plan_lease::end`.
    inline std::uint64_t end() noexcept;

    /// One attempt to make the new objects.
    inline bool read_records(std::string_view body);

    /// Copies a value into `value_`, with the decoder's numbers.
    inline void renumber(const saved_type& saved, std::string_view bytes);

    // These change the numbers in a string that the loader owns.
    KEEL_API bool meet_handle(const saved_type& type, std::string_view number) override;
    KEEL_API bool meet_array(const saved_type& type, std::string_view mention) override;

    /// The decoder's error, without its offset, which is in no file.
    KEEL_COLD inline error failure();

    /// One of the patch's arrays.
    struct array_state {
        /// With the decoder's numbers, once it has been mentioned.
        std::string elements;
        object_id missing = 0;
        array_ptr shared = {};
        const type_identity* element = nullptr;
    };

    image_schema_ptr source_;
    result<void> status_;
    /// For each class, its fields once they have been asked for.
    vector<saved_lineage> lineages_;
    std::uint64_t size_ = sizeof(patch_loader);

    const patch_view* patch_ = nullptr;
    bool is_committed_ = false;
    value_walker walker_;
    /// For each of the patch's objects, the decoder's number or zero.
    vector<object_id> numbers_;
    vector<const object_change*> new_objects_;
    /// The objects that were there before. Their numbers follow those of the new ones.
    vector<object_ptr> old_objects_;
    address_map old_numbers_;
    vector<array_state> patch_arrays_;
    /// The first missing object that those have met.
    object_id missing_ = 0;
    std::string value_;
    std::string heads_;
    std::string constants_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/patch_loader.ipp>
#endif
