#pragma once

#include <keel/instance/files.hpp>

#include <keel/core/error.hpp>
#include <keel/core/sort.hpp>
#include <keel/core/span_of.hpp>
#include <keel/instance/collapser.hpp>
#include <keel/instance/error_origin.hpp>
#include <keel/instance/expander.hpp>
#include <keel/instance/graph_reader.hpp>
#include <keel/instance/graph_writer.hpp>
#include <keel/instance/hook_writes.hpp>
#include <keel/instance/living_instances.hpp>
#include <keel/instance/stub_records.hpp>
#include <keel/patch/image_file.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// A file reaches an instance's objects through its root. So it would lose an instance whose root
/// only those objects own.
inline result<void> check_roots_written(const stub_graph& graph, const written_graph& written) {
    for (const instance_stub& stub : graph.stubs) {
        for (const inner_node& each : stub.members) {
            if (written.numbers[each.node] != 0 && written.numbers[stub.root] == 0) {
                return make_error(errc::bad_value,
                                  {"the instance \"", graph[stub.root].id, "\" of \"",
                                   stub.base->key, "\" lies inside its own object \"",
                                   graph[each.node].id, "\"; move it out, or unpack it"});
            }
        }
    }
    return {};
}

result<byte_buffer> file_with_instances(const graph_image& image, const save_options& options) {
    const bool is_baked = options.prefabs == prefabs::baked;
    save_options whole = options;
    whole.ids = is_baked ? options.ids : ids::all;
    whole.limits.size = ~std::uint64_t{0};
    const result<byte_buffer> file = file_of(image, whole);
    stub_graph graph;
    const result<typed_value> root =
        file ? read_file_bytes(graph, chars_of(span_of(*file))) : file.error();
    if (!root) {
        return root.error();
    }
    graph.root = *root;
    if (is_baked) {
        for (object_id number = 1; number <= graph.size(); ++number) {
            if (has_state(graph[number])) {
                remove_state(graph, number);
            }
        }
    } else if (const result<void> collapsed = collapser{graph, image}.collapse_all(); !collapsed) {
        return collapsed.error();
    }
    for (instance_stub& each : graph.stubs) {
        drop_hook_writes(each);
    }
    write_stubs(graph);
    result<written_graph> written = write_graph(graph);
    result<void> fits = written ? check_roots_written(graph, *written) : written.error();
    fits = fits ? check_size(written->bytes.size() + checksum_size, options.limits.size) : fits;
    return fits ? result<byte_buffer>{written->take_file()} : fits.error();
}

result<void> load_with_instances(prefab_library& library, const catalog& types,
                                 const frame& message, const load_options& options,
                                 const root_target& root, instance_support::message_reader read) {
    const auto find_base = [&](std::string_view key) -> result<base_ptr> {
        result<base_ptr> base = library.get(key, options.context);
        const bool stays_a_stub =
            !base &&
            (options.unknown == unknown::keep ||
             (options.unknown == unknown::skip && base.error().code() == errc::file_not_found));
        return stays_a_stub ? base_ptr{} : base;
    };
    stub_graph graph;
    const result<typed_value> value = read_message(graph, message, options.limits);
    const result<void> listed = value ? read_stubs(graph, 1, find_base) : value.error();
    if (!listed || graph.stubs.empty()) {
        return listed ? read(message, root) : listed;
    }
    graph.root = *value;
    return load_stubs(graph, types, options, root, read, &message);
}

/// Gives the instances of an expanded message their state, once the loader has made their objects.
class instance_adopter {
public:
    instance_adopter(const stub_graph& graph, const written_graph& written) noexcept
        : graph_(graph), written_(written) {}

    /// With `is_lasting`, the objects are no temporary ones, and their hooks are about to run.
    void adopt(const decoder& in, bool is_lasting, const catalog& types, const limits& most) {
        const auto object_at = [&](object_id node) {
            const object_id number = written_.numbers[node];
            return number != 0 ? in.objects[number - 1].target.get() : nullptr;
        };
        bool has_hooks = false;
        for (const decoder::saved_class& each : in.classes) {
            has_hooks = has_hooks || (each.codec != nullptr && each.codec->has_hook);
        }
        for (const instance_stub& stub : graph_.stubs) {
            any_object* const root = object_at(stub.shift + prefab_base::root);
            if (root == nullptr) {
                continue;
            }
            exchange_instance(*root, make_state(*stub.base, stub.ids, stub.notes.saved()));
            if (!is_lasting) {
                continue;
            }
            if (has_hooks) {
                roots_.push_back(handles::wrap<ref<any_object>>(object_ptr{root}));
            }
            instance_registry::find()->list(*root, member_ids_of(stub, object_at));
        }
        if (has_hooks && is_lasting) {
            before_ = image_of_roots(types, roots_, most).value_or(image_ptr{});
        }
    }

    /// Called after the hooks.
    void finish(const catalog& types, const limits& most) {
        if (before_.get() != nullptr) {
            note_hook_writes(types, roots_, std::move(before_), most);
        }
    }

private:
    /// An atomic operation would wait for each object to reach the cache. So this counts the ids of
    /// a block together, and notes owners without `note_owner`: no other thread has them yet.
    template <class ObjectAt>
    static vector<id_handle> member_ids_of(const instance_stub& stub, ObjectAt object_at) {
        vector<id_handle> members;
        members.reserve(stub.base->graph.size());
        for (object_id member = 1; member <= stub.base->graph.size(); ++member) {
            const any_object* const own = object_at(stub.shift + member);
            if (const id_record* const id = own != nullptr ? find_id(*own) : nullptr) {
                id->owner.store(reinterpret_cast<std::uintptr_t>(own), std::memory_order_relaxed);
                members.push_back(id_handle::adopt(id));
            }
        }
        for (std::size_t first = 0, end = 0; first < members.size(); first = end) {
            id_block& block = members[first].get()->block();
            while (end < members.size() && &members[end].get()->block() == &block) {
                ++end;
            }
            block.owners.retain(static_cast<std::uint32_t>(end - first));
        }
        return members;
    }

    const stub_graph& graph_;
    const written_graph& written_;
    root_list roots_;
    image_ptr before_;
};

/// Adds what expanding has found to a report, whose other entries are of earlier kinds.
inline void add_findings(load_report& report, vector<load_report::entry>& findings) {
    detail::sort(findings, [](const load_report::entry& left, const load_report::entry& right) {
        return left.name < right.name;
    });
    for (load_report::entry& each : findings) {
        if (!report.entries.empty() && report.entries.back().what == each.what &&
            report.entries.back().name == each.name) {
            ++report.entries.back().count;
        } else {
            report.entries.push_back(std::move(each));
        }
    }
}

result<void> load_stubs(stub_graph& graph, const catalog& types, const load_options& options,
                        const root_target& root, instance_support::message_reader read,
                        const frame* source) {
    vector<load_report::entry> findings;
    const result<void> expanded = expand(graph, types, options, findings);
    const result<written_graph> written = expanded ? write_graph(graph) : expanded.error();
    if (!written) {
        return written.error();
    }
    instance_adopter instances{graph, *written};
    const auto adopt = [&](const decoder& in) {
        instances.adopt(in, root.inspect == nullptr, types, options.limits);
    };
    const function_ref<void(const decoder&)> prepare{adopt};
    root_target target = root;
    target.prepare = &prepare;
    if (const result<void> loaded = read(written->message(), target); !loaded) {
        return trace_to_source(loaded.error(), graph, *written, source);
    }
    instances.finish(types, options.limits);
    if (options.report != nullptr) {
        add_findings(*options.report, findings);
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
