#pragma once

#include <keel/archive/copy_message.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/catalog/class_index.hpp>
#include <keel/catalog/class_info.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/module_links.hpp>
#include <keel/core/result.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/added_alternatives.hpp>
#include <keel/object/weak.hpp>

#include <cstdint>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// A `copy_message` that outlives its saver and its original, as a prototype's does. It never
/// changes. It has no code of its own, so any module may read it or destroy it.
class stored_copy {
public:
    /// `out` has just written `written`, with the classes of `types`.
    KEEL_API stored_copy(const catalog& types, const copy_message& written, encoder& out);

    stored_copy(const stored_copy&) = delete;
    stored_copy& operator=(const stored_copy&) = delete;

    [[nodiscard]] const catalog& types() const noexcept { return *types_; }

    /// Read it only if `is_current`, or if `check_classes` succeeds.
    [[nodiscard]] const copy_message& message() const noexcept { return message_; }

    /// Whether the catalog has not changed since, and no plugin that it needs has been unloaded.
    [[nodiscard]] bool is_current() const noexcept {
        return keel_index(*types_).version() == version_ && !modules_.has_unloaded();
    }

    /// Fails unless the catalog still has the very classes that the message was written with.
    [[nodiscard]] KEEL_NOINLINE KEEL_API result<void> check_classes() const;

private:
    /// A class that was in the catalog. `info` may be compared, but not followed.
    struct used_class {
        std::string name;
        const class_info* info;
    };

    /// Lists the classes of the copied objects, and watches their modules.
    inline void note_classes(slice<const any_object* const> objects);

    shared_catalog types_;
    catalog_version version_;
    /// Watches the modules of the classes, and of the types that open variants hold.
    module_links modules_;
    vector<used_class> classes_;

    // What `message_` refers to.
    byte_buffer bytes_;
    byte_buffer ids_;
    vector<std::uint32_t> object_classes_;
    vector<weak_ptr> watched_;
    vector<known_array> arrays_;
    vector<written_asset> assets_;
    added_alternatives added_;
    copy_message message_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/stored_copy.ipp>
#endif
