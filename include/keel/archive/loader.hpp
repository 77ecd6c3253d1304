#pragma once

#include <keel/archive/array_table.hpp>
#include <keel/archive/id_loader.hpp>
#include <keel/archive/load_parts.hpp>
#include <keel/archive/options.hpp>
#include <keel/archive/retired_section.hpp>
#include <keel/archive/root_plan.hpp>
#include <keel/archive/root_target.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/sections.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Reads the messages of one stream, or the single message of a file. For each message
/// it reads the tables, the root and the records, and then makes the wires and runs the hooks.
///
/// If a message fails, the objects that it made are freed, and it may be read again.
class loader : private load_parts {
public:
    /// In a stream, objects and arrays are held because a later message may refer to them.
    /// A loader for files may read one after another, if they have one schema. See `file_loader`.
    enum class scope { file, stream };

    /// It refers to `types` and `options`.
    loader(const catalog& types, const load_options& options, scope kind) : loader(types, options) {
        if (kind == scope::stream) {
            scope_ = kind;
            forget_plans_ = &loader::forget_plans;
            retire_ = &read_retired_section;
            copy_arrays_ = &array_table::copy_sources;
            end_message_ = &loader::end_stream_message;
            run_hooks_with_instances_ = &loader::run_hooks_with_instances;
        }
    }

    /// Lets a stream's reader handle the Changes section. It is called in each attempt to read a
    /// message that has more than a root. A function that returns false leaves its error in the
    /// decoder.
    class extension {
    public:
        /// Called when the new objects, and those that are sent again, have been listed.
        virtual bool read_tables(const section_table& sections) = 0;
        /// Called when the root has been read. What it reads counts as owned by the root.
        virtual result<void> read_first_records(const frame& message) = 0;
        /// Called when all the records have been read, and before the wires are made.
        virtual bool end_records() = 0;

    protected:
        ~extension() = default;
    };

    /// What an extension works with.
    struct parts {
        const catalog& types;
        const load_options& options;
        decoder& in;
        object_table& objects;
        gap_follower& gaps;
        wire_loader& wires;
    };

    /// `added` takes part in every later message.
    parts extend(extension& added) noexcept {
        extension_ = &added;
        return {plans_.types, *options_, in_, objects_, gaps_, wires_};
    }

    loader(const loader&) = delete;
    loader& operator=(const loader&) = delete;
    KEEL_COLD KEEL_NOINLINE KEEL_API ~loader();

    KEEL_NOINLINE KEEL_API result<void> read(const frame& message, const root_target& root);

    /// Has the present file take its arrays from a pool.
    void use_pool(array_pool_user& pool) noexcept { in_.pool = &pool; }

    /// Whether an earlier message has left a plan for its root.
    [[nodiscard]] bool has_plans() const noexcept { return !root_plans_.empty(); }

    /// Whether it can read this file with the plans of its last one, and give exactly what a new
    /// loader would. The catalog's version, the root's type, `unknown`, and whether there is a
    /// report must be the same too, which the caller checks.
    [[nodiscard]] KEEL_API bool has_plans_for(const frame& message, const limits& most);

    /// These two enclose each file. `end_file` releases the objects, and says whether the loader
    /// can be used again. If it has made kept data, that needs `may_share_schema`: the caller's
    /// promise not to change the schema that the data refers to.
    KEEL_API void begin_file(const catalog& types, const load_options& options) noexcept;
    [[nodiscard]] KEEL_API bool end_file(bool may_share_schema) noexcept;

    /// The memory that the last file has needed, with that of its plans. Call it only if
    /// `has_plans`.
    [[nodiscard]] std::uint64_t memory_spent() const noexcept {
        // If the file took several attempts, the last one was not charged for the schema.
        const std::uint64_t schema_cost = root_plans_[0]->reading_cost.memory;
        const std::uint64_t spent = allowed_memory_ - in_.budget.memory;
        return (spent > schema_cost ? spent : schema_cost) + gaps_.data.stack_size();
    }

    /// The object with the number 1 comes first.
    [[nodiscard]] const vector<decoder::entry>& objects() const noexcept { return in_.objects; }

    /// The file that the loaded ids belong to, or null if there were none.
    [[nodiscard]] id_file* id_file_made() const noexcept { return ids_.file(); }

private:
    enum class step { unread, running, read };

    KEEL_COLD KEEL_NOINLINE KEEL_API loader(const catalog& types, const load_options& options);

    /// For when the budget has no room for the `matching_cost` of a known plan.
    KEEL_COLD inline bool fail_matching();

    /// Reads the tables, the root and the records. It starts again if the `child_finder` asks to.
    inline bool read_values(const frame& message, const root_target& root);

    inline bool read_tables(const frame& message, const root_target& root);

    /// The plan that an earlier message has left for these tables, or null.
    [[nodiscard]] inline root_plan* find_root_plan(const frame& message,
                                                   const root_target& root) noexcept;

    /// Reads the sections that `root_` does not cover: all of them if it is null.
    KEEL_NOINLINE inline bool read_sections(const frame& message);

    /// Matches the root's type, and keeps the plan if a later message can use it.
    KEEL_COLD KEEL_NOINLINE inline bool match_root(const frame& message, const root_target& root);

    /// What has been taken from the budget since it was `before`.
    [[nodiscard]] inline load_budget spent_since(load_budget before) const noexcept;

    /// The part of `end_file` that only a file with objects, arrays or more sections needs.
    KEEL_NOINLINE inline bool forget_graph() noexcept;

    /// Makes a section the input. It returns true, so that it can be one of a chain of steps.
    KEEL_NOINLINE inline bool open(const section_table& sections, section kind) noexcept;

    /// Reads the Definitions and Retired sections, which cannot be undone.
    inline bool read_permanent_sections(const section_table& sections);

    /// Starts a new `root_plan` with the type in the Root section.
    KEEL_COLD inline bool read_root_type(const section_table& sections);

    inline bool read_root(const frame& message, const root_target& root);

    /// Reads the root of a document into `kept`, or passes over the root if that is null.
    KEEL_NOINLINE inline bool read_untyped_root(kept_value* kept);

    /// Finds the objects that the loaded data owns, and makes the wires.
    KEEL_NOINLINE inline bool connect();

    /// The last step that can fail. It attaches the ids, and runs the hooks.
    inline bool finish(const root_target& root);

    /// For a stream's message with an Instances section, in place of `run_hooks`. It first gives
    /// the objects their ids, and afterwards has the instances follow the reader's own prefabs.
    KEEL_COLD KEEL_API bool run_hooks_with_instances();

    /// Commits or rolls back.
    KEEL_NOINLINE KEEL_API void end_message(bool is_done);

    /// The same, and then makes ready for the next message.
    KEEL_API void end_stream_message(bool is_done);

    /// For a stream: after a plugin has been unloaded, drops the plans that may point into it.
    KEEL_COLD KEEL_API void forget_plans();

    /// For a stream: pins the plugins that its objects and arrays need, and no others.
    KEEL_COLD inline void renew_pins();

    const load_options* options_;
    scope scope_ = scope::file;
    /// A stream sets these. They are pointers so that only programs with streams contain their
    /// code.
    void (loader::*forget_plans_)() = nullptr;
    decltype(&read_retired_section) retire_ = nullptr;
    bool (array_table::*copy_arrays_)(bool all) = nullptr;
    void (loader::*end_message_)(bool is_done) = &loader::end_message;

    bool (loader::*run_hooks_with_instances_)() = nullptr;
    extension* extension_ = nullptr;

    id_loader ids_;
    /// The plans that later messages can use. A file has at most one.
    vector<box<root_plan>> root_plans_;
    /// The plan of this attempt. It is one of those, or else `new_root_`.
    root_plan* root_ = nullptr;
    box<root_plan> new_root_;
    /// Whether the message has sections beyond those of a known plan. If not, it has no objects,
    /// wires or ids of its own.
    bool has_sections_ = false;
    /// Valid if `has_sections_`.
    file_bytes instance_section_;
    /// Whether the last file was read.
    bool is_done_ = false;
    /// The memory budget that the message started with.
    std::uint64_t allowed_memory_ = 0;

    /// How far `read_permanent_sections` has come for the current message. It stays at `running` if
    /// an exception passes through it.
    step permanent_sections_ = step::unread;
    /// Its error. After one, the tables are half changed and no further message can be read.
    result<void> status_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/loader.ipp>
#endif
