#pragma once

#include <keel/archive/id_saver.hpp>
#include <keel/archive/port_saver.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/output.hpp>
#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/kept.hpp>
#include <keel/format/schema_writer.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// An object with its number in a file or a stream.
struct numbered_object {
    object_id id;
    const any_object* source;
};

/// Where a record's fields lie in the encoder's buffer, and the definition of its class.
struct written_record {
    object_id id;
    std::uint32_t definition;
    message_layout::range fields;
};

/// Sorts the objects by their numbers, and removes repeats.
KEEL_API void sort_by_id(vector<numbered_object>& objects);

/// Writes a record for each object of a message: its number, and then its fields. It finds each
/// class in the catalog, and gives it a definition, only once.
class record_writer final : public object_describer {
public:
    record_writer(const catalog& types, schema_writer& schema, id_saver& ids,
                  port_saver& ports) noexcept
        : types_(types), schema_(schema), ids_(ids), ports_(ports) {}

    /// If it is set, it receives each record that is written.
    vector<written_record>* written = nullptr;

    /// What it does with the root of an instance.
    enum class instance_rule : std::uint8_t {
        write_state,
        leave_state_out,
        /// It fails the pass, and the caller has the `instance_support` write the file.
        stop,
    };
    instance_rule for_instances = instance_rule::write_state;
    /// The roots of instances that this message has met, unless their state is left out.
    vector<any_object*> instances;
    /// Whether this message has the stub of an instance as kept data.
    bool has_stubs = false;

    [[nodiscard]] const catalog& types() const noexcept { return types_; }

    void begin_message() noexcept {
        instances.clear();
        has_stubs = false;
        definitions_.clear();
        senders_.clear();
        has_sorted_handles_ = false;
    }

    /// Called when the schema has ended a file. The classes that were looked up stay known.
    void end_file() noexcept {
        for (used_class& each : classes_) {
            each.definition = undefined;
        }
    }

    /// Writes objects that an earlier message carried.
    KEEL_API void write_updates(encoder& out, slice<const numbered_object> updates);

    /// Writes one object's record, and returns the index of its class's definition.
    KEEL_API std::uint32_t write_record(encoder& out, numbered_object next);

    /// Writes the objects on the encoder's worklist, and those that they add to it.
    KEEL_NOINLINE KEEL_API void write_new_objects(encoder& out);

    /// The definition of each new object's class, in the order of `encoder::objects`.
    [[nodiscard]] const vector<std::uint32_t>& definitions() const noexcept { return definitions_; }

    /// Hands those over.
    void take_definitions(vector<std::uint32_t>& into) noexcept { into.swap(definitions_); }

    /// The objects of this message that have wires, or have had some. For a snapshot, it also has
    /// those with kept data.
    [[nodiscard]] vector<numbered_object>& senders() noexcept { return senders_; }

    /// Whether this message has a container whose handles were sorted by their objects.
    [[nodiscard]] bool has_sorted_handles() const noexcept { return has_sorted_handles_; }

    /// Adds the signals and slots of every class in use to the port list.
    KEEL_COLD KEEL_NOINLINE KEEL_API void list_ports(const encoder& out,
                                                     slice<const numbered_object> updates);

    /// The index of the definition that the object's record has. It must have been written.
    KEEL_API std::uint32_t define_class_of(const any_object& source);

    /// Gives this message's classes definitions again, once the schema has forgotten them.
    KEEL_COLD KEEL_API void define_again(const encoder& out, slice<const numbered_object> updates);

    /// For when the schema has been rolled back.
    KEEL_API void forget_classes() noexcept;

    KEEL_API bool write_id(encoder& keys, const any_object& source) override;
    KEEL_API void describe(encoder& keys, const any_object& source) override;

private:
    /// The `definition` of a class that only earlier files have had.
    static constexpr std::uint32_t undefined = ~std::uint32_t{0};

    /// What writing a record needs to know of its class.
    struct used_class {
        void (*write)(codec_output& out, const any_object& source);
        std::uint32_t definition;
        bool has_signals;
        /// The bytes that a load counts for each object.
        std::size_t memory;
        const class_info* info;
    };

    /// Each of these returns the index of the class's definition.
    inline std::uint32_t write_fields(encoder& out, numbered_object next);
    KEEL_NOINLINE inline std::uint32_t write_kept_record(encoder& out, numbered_object next,
                                                         const kept_data& kept);

    /// Ends the record of an instance's root, whose class has the definition `base`.
    KEEL_COLD inline std::uint32_t add_state(encoder& out, const any_object& source,
                                             std::uint32_t base);

    /// Returns the class's index in `classes_` plus one. If a load could not create the class, it
    /// fails the save and returns zero.
    KEEL_COLD inline std::uint32_t add_class(encoder& out, const type_info& type);

    /// Puts the class's name in the error that the encoder has.
    KEEL_COLD inline static void blame(encoder& out, const class_info& info);

    const catalog& types_;
    schema_writer& schema_;
    id_saver& ids_;
    port_saver& ports_;
    vector<used_class> classes_;
    /// For each `type_info`, its index in `classes_` plus one.
    address_map class_numbers_;
    vector<std::uint32_t> definitions_;
    vector<numbered_object> senders_;
    bool has_sorted_handles_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/record_writer.ipp>
#endif
