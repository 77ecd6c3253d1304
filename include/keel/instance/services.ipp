#pragma once

#include <keel/instance/services.hpp>

#include <keel/archive/id_settler.hpp>
#include <keel/core/runtime.hpp>
#include <keel/core/traits.hpp>
#include <keel/instance/entering_members.hpp>
#include <keel/instance/files.hpp>
#include <keel/instance/follower.hpp>
#include <keel/instance/library.hpp>
#include <keel/instance/naming.hpp>
#include <keel/instance/step_renewer.hpp>
#include <keel/patch/image_writer.hpp>

#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Passes each request of the layers below to the code that does it. Its overrides are cold so that
/// GCC does not call them directly, which would bring this layer into every program.
class instance_services final : public instance_registry {
public:
    KEEL_COLD result<byte_buffer> save(const catalog& types, const root_source& root,
                                       const save_options& options, unfiled_ids& used,
                                       bool& may_be_refused) override {
        limits whole = options.limits;
        whole.size = ~std::uint64_t{0};
        const result<image_ptr> image = take_image(types, root, whole);
        if (!image) {
            return image.error();
        }
        used = image->get()->unfiled;
        may_be_refused = image->get()->may_be_refused;
        return file_with_instances(*image->get(), options);
    }

    KEEL_COLD result<byte_buffer> save(const graph_image& image,
                                       const save_options& options) override {
        return file_with_instances(image, options);
    }

    KEEL_COLD result<void> load(const catalog& types, const frame& message,
                                const load_options& options, const root_target& root,
                                message_reader read) override {
        prefab_library* const library = prefab_library::of(options.context);
        return library != nullptr
                   ? load_with_instances(*library, types, message, options, root, read)
                   : read(message, root);
    }

    KEEL_COLD void name_copies(slice<any_object* const> roots,
                               slice<const named_object> originals) override {
        name_copied_instances(*this, roots, originals);
    }

    KEEL_COLD bool rename(any_object& root, std::string_view id) override {
        return rename_instance(*this, root, id);
    }

    KEEL_COLD bool keep_members(slice<const renamed_object> renamed) override {
        return keep_renamed_members(*this, renamed);
    }

    KEEL_COLD result<void> catch_up(const vector<object_ptr>& roots,
                                    const load_context* context) override {
        prefab_library* const given = context != nullptr ? prefab_library::of(*context) : nullptr;
        vector<object_ptr> stale;
        result<void> status;
        for (const object_ptr& each : roots) {
            instance_state* const state = instance_of(*each.get());
            if (state != nullptr && given != nullptr &&
                !share_base(*given, *each.get(), *context)) {
                stale.push_back(each);
            }
            prefab_library* const own =
                state != nullptr && context == nullptr ? prefab_library::of(*state) : nullptr;
            if (own != nullptr && own->is_reloaded(*state)) {
                const result<void> followed =
                    follow_prefabs(*own, {each}, prefab_library::reload_cause::file);
                status = status ? followed : status;
            }
        }
        return stale.empty() ? status
                             : follow_prefabs(*given, stale, prefab_library::reload_cause::file);
    }

    KEEL_COLD result<renewed_change> renew(const older_change& step) override {
        return renew_change(step);
    }

    KEEL_COLD box<hook_watch> watch_hooks(const tracked_graph& graph,
                                          const history_baseline& baseline,
                                          const vector<object_ptr>& entering) override {
        return watch_entering_members(*this, graph, baseline, entering);
    }

    KEEL_COLD base_ptr known_base(std::string_view bytes) override {
        base_ptr found;
        const spin_lock::guard held{lock};
        for (const prefab_library* each = first_library; each != nullptr && found.get() == nullptr;
             each = each->next) {
            found = each->find_known(bytes);
        }
        return found;
    }

private:
    /// Gives an instance the library's own bytes, if it has a copy of them. False if the library
    /// has another version of its prefab.
    bool share_base(prefab_library& library, any_object& root, const load_context& context) {
        instance_state& state = *instance_of(root);
        const std::uint64_t hash = hash_in_base(chars_of(state.base.get()));
        const base_ptr own =
            library.get(key_in_base(chars_of(state.base.get())), context).value_or(base_ptr{});
        if (own.get() != nullptr && own.get()->hash == hash) {
            state.base = own.get()->bytes;
            list(root);
        }
        return own.get() == nullptr || own.get()->hash == hash;
    }
};

// A destructor would be registered at start-up, and so every file would compile the whole engine.
static_assert(has_trivial_destructor<instance_services>);

KEEL_PER_MODULE inline constinit instance_services own_instance_services;

instance_registry& provide_instance_registry() noexcept {
    const runtime::access services;
    if (services.newest(service_kind::instances) == nullptr) {
        own_instance_services.home = &this_module;
        services.add(service_kind::instances, own_instance_services);
    }
    return static_cast<instance_registry&>(*services.newest(service_kind::instances));
}

} // namespace keel::inline KEEL_ABI::detail
