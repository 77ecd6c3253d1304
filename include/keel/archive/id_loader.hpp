#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/format/id_builder.hpp>
#include <keel/format/id_index.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Reads the Ids section of a message, and gives the objects their persistent ids.
class id_loader {
public:
    id_loader() = default;
    id_loader(const id_loader&) = delete;
    id_loader& operator=(const id_loader&) = delete;
    ~id_loader() { clear(); }

    /// Reads to the end of the input. `root` is the code of the root's type.
    [[nodiscard]] bool read_section(decoder& in, type_code root) {
        clear();
        return in.remaining() == 0 || read_entries(in, root);
    }

    /// Called once the objects are made. An id from the file replaces one that a constructor gave.
    void attach(const decoder& in) noexcept {
        if (file() != nullptr) {
            attach_listed(in);
        }
    }

    /// The file that the message's ids belong to, or null if it has none.
    [[nodiscard]] id_file* file() const noexcept { return file_.get(); }

    /// Releases the file, and the ids that no object has got.
    void clear() noexcept {
        if (file() != nullptr) {
            release_all();
        }
    }

private:
    KEEL_COLD KEEL_API bool read_entries(decoder& in, type_code root);

    /// Reads as many entries as one `id_block` takes.
    KEEL_NOINLINE inline bool read_block(decoder& in, id_builder& builder, id_index& taken);

    KEEL_NOINLINE KEEL_API void attach_listed(const decoder& in) noexcept;
    KEEL_NOINLINE KEEL_API void release_all() noexcept;

    counted_ptr<id_file> file_;
    /// In the order of `decoder::objects`. It owns a count of each record.
    id_list listed_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/id_loader.ipp>
#endif
