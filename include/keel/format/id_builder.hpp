#pragma once

#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/id_records.hpp>
#include <keel/object/slabs.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Makes one `id_batch`, and the memory for its records.
class id_builder {
public:
    /// `file` may be null. `count` is about how many records there will be.
    KEEL_NOINLINE KEEL_API id_builder(id_file* file, std::size_t count);

    [[nodiscard]] id_batch& batch() const noexcept { return *batch_.get(); }

    /// A block with a copy of `text`, and room for `count` records. The caller constructs them all
    /// before an object gets one, and owns one count for each.
    KEEL_NOINLINE KEEL_API id_block& add_block(std::size_t count, std::string_view text = {});

private:
    counted_ptr<id_batch> batch_;
    slabs slabs_;
    bool uses_slabs_;
};

/// An id with this text, which no object has yet. It is empty if the text is. The other arguments
/// are as for `assign_id`.
KEEL_API id_handle make_id(std::string_view text, const id_record* earlier, bool is_from_file);

/// Gives the object the id `text`, or takes its id away if that is empty. The object also takes
/// over the file and the position of `earlier`, unless that is null. So an object that is made
/// again under a kept `id_handle` comes back to its place. No other thread may be using its id.
KEEL_API void assign_id(const any_object& owner, std::string_view text, const id_record* earlier,
                        bool is_from_file);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/format/id_builder.ipp>
#endif
