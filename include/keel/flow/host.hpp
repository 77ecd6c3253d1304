#pragma once

#include <keel/asset/cache_ref.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/function.hpp>
#include <keel/core/result.hpp>
#include <keel/core/signature.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/flow/script_function.hpp>
#include <keel/reflect/load_context.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

struct host_access;
struct host_link;

} // namespace detail

namespace flow {

/// One line from a `log` node. The texts are valid only during the call of `host::log`.
struct log_line {
    /// In seconds of game time.
    double time;
    /// The node's path.
    std::string_view node;
    /// The node's `text`, followed by the value that came in, if there is one.
    std::string_view text;
};

/// What graphs need from the program and cannot get from a file: a catalog, a context, scripts and
/// a log. Any number of graphs may share a host, and they follow it if it is moved.
///
/// A graph that outlives its host goes on running with the catalog, the asset cache and the scripts
/// that capture nothing. The rest may refer to things that ended with the host. So other scripts
/// give an error, and the log goes to stderr.
class host {
public:
    /// `context` is used to copy subgraphs. If it has an `asset_cache`, that loads the subgraphs,
    /// and the assets whose keys are sent along wires.
    KEEL_API explicit host(const catalog& types, load_context context = {});

    /// The copy has the same settings and scripts, and no graphs.
    KEEL_API host(const host& other);
    KEEL_API host(host&& other) noexcept;

    /// The graphs of this host go on with the other's catalog, context and scripts.
    KEEL_API host& operator=(const host& other);

    /// The graphs of this host go on as if it had been destroyed. The other's graphs follow it
    /// here.
    KEEL_API host& operator=(host&& other) noexcept;

    KEEL_API ~host();

    /// Receives the lines of `log` nodes. By default it prints them to stderr.
    std::function<void(const log_line&)> log;

    /// Stops events that multiply. A graph pauses itself, with an error, when the number of waiting
    /// events grows beyond this plus one for each node. One event may cause four times that many
    /// deliveries by wires.
    std::size_t most_events = 1'000'000;

    /// Gives a function a name, by which `script` nodes can call it. Its parameters may be none,
    /// the incoming value, or the parts of a compound; each is converted as by `value::as`. The
    /// node sends on what it returns, or the incoming value if it returns nothing. To report an
    /// error, return a `result`. A script that a plugin adds is removed when that is unloaded.
    template <class Function>
    KEEL_PER_MODULE void add_script(std::string name, Function function) {
        static_assert(
            detail::has_signature<Function>,
            "keel: a script's parameters must be known; use keel::value in place of auto");
        adopt_script(std::move(name), new detail::typed_script<Function>{std::move(function)},
                     std::is_empty_v<Function> || std::is_pointer_v<Function>, detail::this_module);
    }

    /// The host's catalog. The one that was given to the constructor need not outlive the host.
    [[nodiscard]] const catalog& types() const noexcept { return *settings_.types; }

    /// The context that was given to the constructor, or an empty one once the asset cache in it
    /// has been destroyed.
    [[nodiscard]] KEEL_API const load_context& context() const noexcept;

private:
    friend detail::host_access;

    /// A script's name. Copies of a host share it, so that its text never moves.
    struct script_name : detail::counted<script_name> {
        std::string text;
    };

    /// What one call of `add_script` has added.
    struct named_script {
        detail::counted_ptr<script_name> name;
        /// Null if the script was dropped when its host was destroyed.
        detail::counted_ptr<detail::shared_script> shared;
        bool captures_nothing;
    };

    /// The private members that a copy of a host gets.
    struct settings {
        detail::shared_catalog types;
        load_context context;
        /// The context's cache, if it has one. This knows whether the cache has been destroyed.
        detail::cache_ref cache;
        detail::vector<named_script> scripts;
        /// The index of each of those, by its name.
        detail::name_table script_indices;
    };

    /// Makes the host that graphs use after theirs has been destroyed.
    KEEL_API explicit host(settings inherited);

    /// Takes over the one count that a new `function` has.
    KEEL_API void adopt_script(std::string&& name, detail::script_function* function,
                               bool captures_nothing, detail::code_module& home);

    /// Null if no script of this name was ever added.
    [[nodiscard]] KEEL_API const named_script* find_script(std::string_view name) const noexcept;

    /// Points `link_` at this host. If there is no link, it makes one.
    KEEL_API void renew_link();

    /// If graphs still use this host, gives them a successor in its place.
    KEEL_API void leave_graphs() noexcept;

    settings settings_;
    load_context empty_context_;
    /// Null in a host that has been moved from, and in a successor.
    detail::counted_ptr<detail::host_link> link_;
    /// Null, except in the copy with which `find_editor_facts` tries each class.
    bool* ran_default_check_ = nullptr;
};

} // namespace flow

namespace detail {

/// How running graphs find their host, wherever it has moved. The host and its graphs share it.
struct host_link : counted<host_link> {
    const flow::host* current = nullptr;
    /// Once the host has been destroyed, `current` points to this. It has only those parts of the
    /// host that are still safe to use.
    box<flow::host> successor;
};

/// The parts of a host that only keel uses.
struct host_access {
    KEEL_API static host_link& link_of(const flow::host& services);

    /// The scripts that it can run, in order of name.
    KEEL_API static vector<std::string_view> script_names(const flow::host& services);

    /// Has `node::on_validate` set the flag if it is called with this host, and not overridden.
    static void watch_default_check(flow::host& services, bool& flag) noexcept {
        services.ran_default_check_ = &flag;
    }

    static void note_default_check(const flow::host& services) noexcept {
        if (services.ran_default_check_ != nullptr) {
            *services.ran_default_check_ = true;
        }
    }

    /// Fails if the host has no script of this name that it can run.
    KEEL_API static result<void> check_script(const flow::host& services, const std::string& name);

    KEEL_API static result<value> run_script(const flow::host& services, const std::string& name,
                                             const value& given);
};

} // namespace detail
} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/flow/host.ipp>
#endif
