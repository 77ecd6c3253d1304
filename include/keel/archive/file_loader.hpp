#pragma once

#include <keel/archive/loader.hpp>
#include <keel/archive/options.hpp>
#include <keel/archive/plan_cache.hpp>
#include <keel/archive/root_target.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/instance_support.hpp>
#include <keel/format/instances.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Provides the `loader` for one file. If an earlier call has left a loader with the plans for this
/// very schema in a `plan_cache`, it uses that one. Otherwise it makes a new one.
///
///     const file_loader in{types, options, message, root};
///     result<void> loaded = in->read(message, root);
class file_loader {
public:
    /// Whether the caller changes the schema that kept data refers to, as the text form does to
    /// mark wide strings. Such a schema is not used again.
    enum class kept_schema { is_changed, is_only_read };

    /// It refers to `types` and `options`. The loader must be given this message and this root.
    KEEL_API file_loader(const catalog& types, const load_options& options, const frame& message,
                         const root_target& root, kept_schema use = kept_schema::is_changed);

    /// Releases the loader's handles to the objects.
    KEEL_API ~file_loader();

    file_loader(const file_loader&) = delete;
    file_loader& operator=(const file_loader&) = delete;

    loader& operator*() const noexcept { return *loader_; }
    loader* operator->() const noexcept { return loader_; }

private:
    struct entry;

    /// The memory that is counted for the loader's lists.
    std::uint64_t work_size_;
    kept_schema use_;
    plan_lease lease_;
    loader* loader_;
};

/// Has `read` load the message of a file, with the objects of its instances in place of their
/// stubs.
template <class Read>
result<void> load_message(const catalog& types, const frame& message, const load_options& options,
                          const root_target& root, const Read& read) {
    // Without a cache in the context, the loader refuses a stub or keeps it.
    if (!options.context.empty() && root.type != nullptr) {
        if (instance_support* const support = instance_support::find();
            support != nullptr && has_instance_section(message)) {
            return support->load(types, message, options, root, read);
        }
    }
    return read(message, root);
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/file_loader.ipp>
#endif
