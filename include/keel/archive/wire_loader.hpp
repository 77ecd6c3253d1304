#pragma once

#include <keel/archive/existing_wires.hpp>
#include <keel/archive/object_table.hpp>
#include <keel/archive/port_finder.hpp>
#include <keel/archive/wire_section.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/datum_reader.hpp>
#include <keel/format/kept.hpp>
#include <keel/format/schema.hpp>
#include <keel/match/matcher.hpp>
#include <keel/match/report_builder.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Makes the wires that a message lists, once its objects are filled. A wire whose signal or slot
/// the program lacks is dropped, kept or refused.
///
/// It reaches the code that makes wires only through a `port`. So a program whose classes have no
/// signals or slots does not contain that code.
class wire_loader {
public:
    /// The other parts of the loader.
    struct tools {
        decoder& in;
        const schema_ptr& source;
        object_table& objects;
        matcher& plans;
        datum_reader& data;
        report_builder& report;
    };

    explicit wire_loader(const tools& shared) noexcept
        : with_(shared), in_(shared.in), types_(shared.plans.types),
          ports_(in_, shared.objects, types_), existing_(types_) {}

    bool is_clone = false;

    /// These read the Wires section and the Ports section.
    [[nodiscard]] KEEL_API bool read_section();
    /// `read_section`, for a caller that has read the records already.
    [[nodiscard]] KEEL_API bool add_section();
    [[nodiscard]] bool read_ports() { return in_.remaining() == 0 || read_port_names(); }

    /// Reads the Wires section of a copy. If the last copy had the same, it is not parsed again,
    /// and its signals and slots are not looked up again.
    [[nodiscard]] KEEL_API bool read_copied_section(file_bytes section);

    /// Whether `connect` has anything to do for a copy.
    [[nodiscard]] bool has_work() const noexcept { return !wires_.empty() || !wired_.empty(); }

    /// Forgets all about a copy, but for what `read_copied_section` can use again.
    KEEL_API void end_copy() noexcept;

    /// The object has wires already: from constructors and setters, or from an earlier message.
    void note_wired(const any_object& sender, bool is_new) { wired_.push_back({&sender, is_new}); }

    /// The same for an earlier object whose wires keep their connections if they are listed again.
    void note_rewired(const any_object& sender) { wired_.push_back({&sender, false, true}); }

    /// The object is retired, or its message has failed.
    KEEL_API void forget(const any_object* target) noexcept;

    /// Makes the wires. If this message `is_last`, those of unreached objects cannot fail. If not,
    /// they can, because a later message may reach those objects.
    KEEL_API result<void> connect(bool is_last);

    /// Forgets all about a file, to read another.
    KEEL_API void end_file() noexcept;

private:
    /// An object that had wires when its record had been read.
    struct wired_object {
        const any_object* sender;
        bool is_new;
        bool keeps_listed = false;
    };

    /// What the last copy with wires has left.
    struct copied_section {
        /// The names in `wires` point into these.
        byte_buffer bytes;
        vector<saved_wire> wires;
        /// What reading them took from the budget.
        std::uint64_t memory = 0;
        bool is_usable = false;
    };

    KEEL_COLD KEEL_API bool read_port_names();

    KEEL_NOINLINE inline result<void> connect_all();

    /// Sorts out the wires that the message's objects have already. One that leads out of the file
    /// could not have been saved, and stays. The others of a new object go to `existing_`. Those of
    /// an object that is sent again are disconnected, unless the writer does not know of them.
    KEEL_COLD inline void list_existing_wires();

    /// For a wire whose signal and slot were both found.
    inline result<void> make(const saved_wire& wire, const found_end& from, const found_end& to);

    /// For any other.
    KEEL_COLD inline result<void> drop_or_keep(saved_wire& wire, const found_end& from,
                                               const found_end& to);

    /// Reads a wire's constants as datums, or passes over them if `into` is null.
    KEEL_COLD inline result<void> read_as_data(saved_wire& wire, kept_wire* into);

    /// The error, with the wire as its place.
    [[nodiscard]] KEEL_COLD inline error blame(const saved_wire& wire, error failure) const;

    tools with_;
    decoder& in_;
    const catalog& types_;
    port_finder ports_;
    vector<saved_wire> wires_;
    vector<wired_object> wired_;
    /// The wires of one sender at a time.
    vector<const wire_state*> listed_;
    existing_wires existing_;
    copied_section copied_;
    /// The senders that had no wires before this message's.
    vector<const any_object*> newly_wired_;
    /// The objects of the file or stream. It is filled only from the first time that it is needed.
    address_map loaded_;
    bool is_indexed_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/wire_loader.ipp>
#endif
