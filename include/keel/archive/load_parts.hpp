#pragma once

#include <keel/archive/array_table.hpp>
#include <keel/archive/child_finder.hpp>
#include <keel/archive/object_table.hpp>
#include <keel/archive/root_target.hpp>
#include <keel/archive/wire_loader.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/codec/nesting.hpp>
#include <keel/core/config.hpp>
#include <keel/core/module_links.hpp>
#include <keel/core/result.hpp>
#include <keel/format/instance_support.hpp>
#include <keel/format/schema.hpp>
#include <keel/match/gaps.hpp>
#include <keel/match/matcher.hpp>
#include <keel/match/open_variant_tools.hpp>
#include <keel/match/report.hpp>
#include <keel/match/report_builder.hpp>
#include <keel/match/unknown.hpp>
#include <keel/reflect/load_context.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The parts that turn the body of a message into objects, and the steps that use several of them.
/// The `loader` adds the tables of a file or a stream, and the `copy_loader` those of a copy.
class load_parts {
public:
    load_parts(const load_parts&) = delete;
    load_parts& operator=(const load_parts&) = delete;

protected:
    /// It refers to `types` and `context`. `report` may be null.
    KEEL_COLD KEEL_API load_parts(const catalog& types, unknown policy, load_report* report,
                                  const load_context& context, nesting limit);
    KEEL_COLD KEEL_API ~load_parts();

    /// Calls `attempt` to read the tables, the root and the records. If the `child_finder` asks for
    /// it, this calls `undo` and starts again. False if the last attempt has failed.
    template <class Attempt, class Undo>
    bool fill(Attempt attempt, Undo undo) {
        children_.begin_message();
        for (;;) {
            in_.is_fresh = true;
            const bool is_filled = attempt();
            if (!children_.end_attempt() || !is_filled) [[likely]] {
                return is_filled;
            }
            undo();
        }
    }

    /// Called once the objects are listed. If the message drops data, it has their owners noted.
    /// Otherwise every object will be reached, so a refused class can fail at once.
    bool accept_classes(bool drops_root) noexcept {
        if (drops_root || plans_.drops_data || objects_.drops_classes()) [[unlikely]] {
            in_.owners.is_on = true;
            return true;
        }
        return accept(objects_.first_refusal());
    }

    /// Reads the records, once the root has been read.
    KEEL_NOINLINE KEEL_API bool read_records();

    /// Runs the hooks. After the `last` message it first frees what only dropped data owns.
    void run_hooks(bool is_last) {
        if (!objects_.instances.empty()) [[unlikely]] {
            list_instances();
        }
        if (in_.owners.is_on) {
            if (is_last) {
                arrays_.release_unreached();
                objects_.release_unreached();
            }
            objects_.run_hooks();
        }
    }

    /// Destroys the root and its objects as any other graph ends: an owner's destructor finds its
    /// children, and theirs find it. It leaves only cycles for `roll_back` to empty.
    KEEL_COLD KEEL_API void discard(const root_target& root);

    /// Frees what a message has made.
    KEEL_COLD KEEL_API void roll_back();

    /// After a message: drops the plans for wires' constants and open variants, which depend on the
    /// values. The first `lasting_count` plans stay.
    void forget_value_plans(std::size_t lasting_count) noexcept {
        open_variants_.memory.reset();
        if (plans_.graph.lasting_count() != lasting_count) [[unlikely]] {
            plans_.forget_since(lasting_count);
        }
    }

    /// After a message: whether it or an earlier one has made kept data, which shares ownership of
    /// the schema. Another thread may take these parts next, so that count must be atomic.
    [[nodiscard]] bool has_kept_data() noexcept {
        has_kept_data_ = has_kept_data_ || keel_owners(*schema_.get()) != 1;
        return has_kept_data_;
    }

    /// Whether the plans and the schema of an earlier call may serve another.
    [[nodiscard]] bool may_use_plans() const noexcept {
        return !watched_.has_unloaded() && !(has_kept_data_ && is_schema_shared());
    }

    // The steps return false once one of these has stored the error for `take_failure`.
    KEEL_COLD KEEL_API bool fail(const result<void>& failed) noexcept;
    /// For the decoder's error, with `owner` at the front of its path.
    KEEL_COLD KEEL_API bool fail_reading(std::string_view owner = {});
    bool accept(const result<void>& status) noexcept { return status.has_value() || fail(status); }

    KEEL_COLD KEEL_API result<void> take_failure() noexcept;

    /// Calls `discard`, and takes the failure.
    KEEL_COLD KEEL_API result<void> give_up(const root_target& root);

    /// It is destroyed last, after the objects that need it.
    module_links pins_;
    /// The plugins that the plans point into.
    module_links watched_;
    report_builder report_;
    schema_ptr schema_ = make_counted<schema>();
    decoder in_;
    gap_follower gaps_;
    child_finder children_;
    matcher plans_;
    object_table objects_;
    array_table arrays_{in_, gaps_.data};
    wire_loader wires_;
    open_variant_tools open_variants_;

    /// The objects that an Instances section names, with their ids. See `saver::list_ids`.
    [[nodiscard]] KEEL_COLD KEEL_API bool read_named(file_bytes listed,
                                                     vector<named_object>& named);

private:
    KEEL_COLD KEEL_API void list_instances();

    /// Whether any kept data refers to the schema.
    [[nodiscard]] KEEL_COLD KEEL_API bool is_schema_shared() const noexcept;

    result<void> failure_;
    bool has_kept_data_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/load_parts.ipp>
#endif
