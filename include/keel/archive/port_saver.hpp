#pragma once

#include <keel/catalog/class_info.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/codec/binary.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// Collects the Ports section of one message: the names of the writer's signals and slots.
///
/// A load may find that a constructor has made a wire that the file lacks. Either the wire was
/// removed before the save, or a later release added it. If the section lists the wire's signal and
/// slot, it was removed. So the section is needed only once some wire has been removed.
class port_saver {
public:
    /// Adds the signals and slots of a class, which may be null.
    KEEL_COLD KEEL_API void add(const class_info* info);

    /// Adds those that a file listed, because data that was kept from it is being saved.
    void add(const schema_ptr& source) {
        if (source.get() != nullptr && !source.get()->ports.empty()) {
            add_listed(*source.get());
        }
    }

    /// Appends the section, unless it is empty.
    void write(binary_writer& out) const {
        if (!names_.empty()) {
            write_names(out);
        }
    }

    /// It frees the list too, which a file can make much larger than the section that is written.
    void clear() noexcept {
        if (!added_.empty()) {
            free_names();
        }
    }

private:
    KEEL_COLD KEEL_API void free_names() noexcept;
    KEEL_COLD KEEL_API void add_listed(const schema& source);
    KEEL_COLD KEEL_API void write_names(binary_writer& out) const;

    vector<std::string> names_;
    /// The classes and schemas that have been added.
    address_map added_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/port_saver.ipp>
#endif
