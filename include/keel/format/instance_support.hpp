#pragma once

#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/runtime.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/id_records.hpp>
#include <keel/object/ref.hpp>

#include <span>
#include <string_view>

namespace keel::inline KEEL_ABI {

class catalog;
class byte_buffer;
class load_context;
struct load_options;
struct save_options;

namespace detail {

struct frame;
struct graph_image;
class history_baseline;
struct older_change;
struct renewed_change;
struct root_source;
struct root_target;
struct tracked_graph;
class unfiled_ids;

/// An object of a message, with the id that it has where the message was written.
struct named_object {
    any_object* target;
    std::string_view id;
};

/// An object that has just been given another id.
struct renamed_object {
    const any_object* target;
    id_handle old_id;
};

/// Sees what hooks write in some instances, so that it makes no overrides.
class hook_watch {
public:
    hook_watch() = default;
    hook_watch(const hook_watch&) = delete;
    hook_watch& operator=(const hook_watch&) = delete;
    virtual ~hook_watch() = default;

    /// Call it once the hooks have run.
    virtual void finish() = 0;
};

/// What saves, loads and histories ask of the `instance` layer, which lies above them. The first
/// `asset_cache` of a process provides it, so a program without one does not contain that layer.
/// Such a program treats an instance's state as data, and saves it as a snapshot does.
class instance_support : public service {
public:
    /// Reads one message, as `loader::read` does.
    using message_reader = function_ref<result<void>(const frame&, const root_target&)>;

    /// Null until there has been a cache.
    static instance_support* find() noexcept {
        return static_cast<instance_support*>(runtime::local().peek(service_kind::instances));
    }

    /// The file of a graph that has instances. `used` receives its new ids, and `may_be_refused`
    /// says whether it needs a trial load.
    virtual result<byte_buffer> save(const catalog& types, const root_source& root,
                                     const save_options& options, unfiled_ids& used,
                                     bool& may_be_refused) = 0;
    virtual result<byte_buffer> save(const graph_image& image, const save_options& options) = 0;

    /// Replaces the stubs of a file's message with their objects, and has `read` load those.
    virtual result<void> load(const catalog& types, const frame& message,
                              const load_options& options, const root_target& root,
                              message_reader read) = 0;

    /// Notes that an object's state is new or has changed, so that it follows its prefab.
    virtual void list(any_object& root) = 0;

    /// Gives ids to the objects of an instance that was just copied. `originals` has the ids of the
    /// objects that were copied.
    virtual void name_copies(slice<any_object* const> roots,
                             slice<const named_object> originals) = 0;

    /// Gives an instance a new id, and the objects inside it ids to match. An empty `id` stands for
    /// a random one. False if it has changed nothing.
    virtual bool rename(any_object& root, std::string_view id) = 0;

    /// Keeps each of these objects in the instance that it is inside, under its new id. False if
    /// none is inside any.
    virtual bool keep_members(slice<const renamed_object> renamed) = 0;

    /// Brings instances up to date that were made from saved bytes. With a `context` that has a
    /// cache, they follow that cache's prefabs. Otherwise those follow whose own cache has reloaded
    /// their prefab since.
    virtual result<void> catch_up(const vector<object_ptr>& roots, const load_context* context) = 0;

    /// Works out what a change from before a reload does now. It changes no object.
    virtual result<renewed_change> renew(const older_change& step) = 0;

    /// Call it before the hooks of the objects that a history has brought into its graph. It may
    /// return null.
    virtual box<hook_watch> watch_hooks(const tracked_graph& graph,
                                        const history_baseline& baseline,
                                        const vector<object_ptr>& entering) = 0;

protected:
    ~instance_support() = default;
};

} // namespace detail

} // namespace keel::inline KEEL_ABI
