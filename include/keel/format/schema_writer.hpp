#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/codec/binary.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/module_links.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/added_alternatives.hpp>
#include <keel/format/kept.hpp>
#include <keel/format/schema.hpp>
#include <keel/format/schema_steps.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Numbers the structs, enums and classes that a file or a stream mentions, and writes each one's
/// definition once. They are the program's types, or those of another file that data was kept from.
class schema_writer {
public:
    added_alternatives added;
    /// Whether `char` and `wchar_t` are declared as signed, because some value is negative.
    bool signs_characters = false;
    /// The modules of the types that have definitions.
    module_links watched;

    /// The index of a type's definition, which is added if it is new. Bases are added first.
    std::uint32_t define(const shape& type) { return take_step(scratch_, &type); }
    KEEL_API std::uint32_t define(const counted_ptr<kept_class>& type);

    /// The same for a class of another message. The caller keeps its schema alive.
    KEEL_API std::uint32_t define(const saved_definition& type);

    /// The same for the class that adds an instance's state to the one with this index.
    KEEL_COLD KEEL_API std::uint32_t define_with_state(std::uint32_t base);

    /// Writes a type, and adds the definitions that it mentions.
    void write_type(binary_writer& out, const shape& type) {
        if (type.code < type_code::list) { // it mentions no definition
            write_shape(out, type);
        } else {
            take_step(out, &type);
        }
    }
    KEEL_COLD KEEL_API void write_type(binary_writer& out, const saved_type& type,
                                       const schema_ptr& source);

    /// Appends the section with the definitions that are new since the last message, and those that
    /// they mention. This ends the work on a message's schema.
    void write_definitions(binary_writer& out) {
        if (steps_.is_on_path() || sent_ != entries_.size()) {
            take_step(out, nullptr);
        }
    }

    /// The name of the class whose definition has this index.
    [[nodiscard]] KEEL_API std::string_view class_name(std::size_t index);

    /// Whether some type cannot be saved. Either it contains itself with no struct in between,
    /// which only a user's codec can cause, or its description leaves out a member.
    [[nodiscard]] bool has_failed() const noexcept { return has_failed_; }

    /// The error for that type.
    [[nodiscard]] KEEL_COLD KEEL_API error failure() const;

    /// Makes each type get a new definition when it is next mentioned.
    KEEL_COLD KEEL_API void forget_definitions() noexcept;

    /// One of these ends each message, by whether it was sent.
    void commit() noexcept {
        sent_ = entries_.size();
        added.commit();
    }

    KEEL_COLD KEEL_API void roll_back() noexcept;

    /// Starts a file. From then on it remembers its answers, for later files. See `schema_steps`.
    void begin_file() noexcept { steps_.restart(); }

    /// Forgets the file's definitions, and releases the kept data and the plugins that they need.
    void end_file() noexcept {
        signs_characters = false;
        if (!entries_.empty() || !steps_.is_on_path()) {
            clear();
        }
    }

    /// The memory that its answers take.
    [[nodiscard]] std::size_t remembered_size() const noexcept { return steps_.size(); }

private:
    /// One definition, of one of four kinds.
    struct entry {
        /// One of the program's types.
        const shape* current = nullptr;
        /// A definition of another file, and the schema that owns it.
        schema_ptr source = {};
        const saved_definition* saved = nullptr;
        /// A kept class or one of its bases, and the layout that owns it.
        counted_ptr<kept_class> layout = {};
        const kept_class::level* level = nullptr;
        /// If those are all null, it adds an instance's state to the class with this index.
        std::uint32_t base = 0;
    };

    /// Does one of the `schema_steps`, unless its answer is known.
    KEEL_NOINLINE KEEL_API std::uint32_t take_step(binary_writer& out, const shape* type);
    KEEL_NOINLINE inline std::uint32_t take_new_step(binary_writer& out, const shape* type);
    KEEL_NOINLINE inline std::uint32_t do_step(binary_writer& out, const shape* type);

    /// Does the steps whose answers were known, so that `entries_` is complete.
    KEEL_COLD KEEL_NOINLINE inline void catch_up();

    /// Called before a type of kept data is written, since such a step cannot be remembered.
    inline void leave_steps();

    KEEL_NOINLINE KEEL_API void clear() noexcept;

    KEEL_COLD KEEL_NOINLINE inline std::uint32_t define_shape(const shape& type);
    KEEL_NOINLINE KEEL_API void write_shape(binary_writer& out, const shape& type,
                                            std::size_t depth = 0);
    KEEL_COLD inline void write_new_definitions(binary_writer& out);

    /// Adds an entry unless its key is known, and gives its index.
    KEEL_COLD KEEL_NOINLINE inline std::uint32_t add(const void* key, entry made);
    KEEL_COLD inline std::uint32_t add_levels(const counted_ptr<kept_class>& type);

    KEEL_COLD inline void write_added_alternatives(binary_writer& out, std::size_t depth);

    KEEL_COLD inline void write_definition(binary_writer& out, const shape& type);
    KEEL_COLD inline void write_definition(binary_writer& out, const saved_definition& type,
                                           const schema_ptr& source);
    KEEL_COLD inline void write_definition(binary_writer& out, const kept_class::level& level,
                                           const kept_class& whole);

    /// The modules of the added alternatives, which must stay loaded because that list only grows.
    module_links pinned_;
    vector<entry> entries_;
    /// For each key, the index of its entry plus one.
    address_map numbers_;
    /// How many entries the earlier messages had.
    std::size_t sent_ = 0;
    /// How many of the first entries `forget_definitions` has put out of use.
    std::size_t forgotten_ = 0;
    bool has_failed_ = false;
    /// The name of the class whose description leaves out a member, if that is the failure.
    std::string_view incomplete_;
    schema_steps steps_;
    /// For bytes that are needed only during one call.
    binary_writer scratch_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/format/schema_writer.ipp>
#endif
