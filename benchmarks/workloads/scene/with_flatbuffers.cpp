// The scene through FlatBuffers' object API. Its links stay numbers, so it never has to find out
// what is shared, count owners or turn a number into a pointer.

#include "workloads/scene/trials.hpp"

#if defined(KEEL_PEER_FLATBUFFERS)

#include <keel/core/pages.hpp>

#include <scene_generated.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace bench::scene {
namespace {

/// Gives the builder large pages, as keel's buffer has.
class large_page_allocator final : public flatbuffers::Allocator {
public:
    std::uint8_t* allocate(std::size_t size) override {
        auto* const block = new std::uint8_t[size];
        keel::detail::expect_to_fill(block, size);
        return block;
    }

    void deallocate(std::uint8_t* block, std::size_t) override { delete[] block; }
};

/// A finished buffer, as a range of bytes.
struct flat_file {
    flatbuffers::DetachedBuffer buffer;

    [[nodiscard]] const std::uint8_t* data() const { return buffer.data(); }
    [[nodiscard]] std::size_t size() const { return buffer.size(); }
    operator std::span<const std::byte>() const { return std::as_bytes(std::span{data(), size()}); }
};

struct with_flatbuffers {
    using node = flat::SceneT;

    template <class T>
    using handle = std::unique_ptr<T>;

    static flat_file save(const handle<node>& root) {
        static large_page_allocator pages;
        flatbuffers::FlatBufferBuilder out{1024, &pages};
        out.Finish(flat::Scene::Pack(out, root.get()));
        return {out.Release()};
    }

    static handle<node> load(std::span<const std::byte> file) {
        constexpr auto most_tables = std::numeric_limits<flatbuffers::uoffset_t>::max();
        flatbuffers::Verifier verifier{reinterpret_cast<const std::uint8_t*>(file.data()),
                                       file.size(), 64, most_tables};
        verify(flat::VerifySceneBuffer(verifier), "the verifier refuses the file");
        return handle<node>{flat::GetScene(file.data())->UnPack()};
    }
};

template <class T>
using object_list = std::vector<std::unique_ptr<T>>;

std::uint32_t link_to(std::size_t index) {
    return static_cast<std::uint32_t>(index);
}

std::vector<std::uint32_t> children_of(tree shape, std::size_t index) {
    std::vector<std::uint32_t> links;
    links.reserve(shape.child_count(index));
    for (std::size_t child = 0; child < shape.child_count(index); ++child) {
        links.push_back(link_to(tree::first_child(index) + child));
    }
    for (std::size_t leaf = shape.first_leaf(); index == 0 && leaf < shape.size; ++leaf) {
        if (shape.is_adopted(leaf)) {
            links.push_back(link_to(leaf));
        }
    }
    return links;
}

/// Goes through every value of the scene. `steps.at` gives an object of a list, and `steps.field`
/// sets or compares one of its fields. It returns the number of objects.
template <class Steps>
std::size_t walk(tree shape, flat::SceneT& whole, Steps steps) {
    for (std::size_t index = 0; index < material_count; ++index) {
        values source{draws::of::material, index};
        flat::MaterialT& material = steps.at(whole.materials, index);
        steps.field(material.name, source.name());
        steps.field(material.parameters, flat::Surface{source.floats<surface>()});
    }
    for (std::size_t index = 0; index < geometry_count; ++index) {
        const std::vector<vertex> all = values{draws::of::geometry, index}.vertices();
        steps.field(steps.at(whole.geometries, index).vertices,
                    std::vector<flat::Vertex>(all.begin(), all.end()));
    }
    std::size_t lights = 0;
    std::size_t meshes = 0;
    for (std::size_t index = 0; index < shape.size; ++index) {
        values source{draws::of::spatial, index};
        const auto spatial_fields = [&](auto& object) {
            steps.field(object.name, source.name());
            steps.field(object.local, flat::Transform{source.floats<transform>()});
            steps.field(object.parent, link_to(index == 0 ? 0 : tree::parent(index)));
        };
        if (!shape.is_leaf(index)) {
            flat::NodeT& node = steps.at(whole.nodes, index);
            steps.field(node.children, children_of(shape, index));
            spatial_fields(node);
        } else if (source.is_light()) {
            flat::LightT& light = steps.at(whole.lights, lights++);
            steps.field(light.tint, flat::Colour{source.floats<colour>()});
            spatial_fields(light);
        } else {
            flat::MeshT& mesh = steps.at(whole.meshes, meshes++);
            steps.field(mesh.look, link_to(source.below(material_count)));
            steps.field(mesh.shape, link_to(source.below(geometry_count)));
            spatial_fields(mesh);
        }
    }
    return whole.nodes.size() + whole.lights.size() + whole.meshes.size();
}

struct filling {
    template <class T>
    static T& at(object_list<T>& objects, std::size_t) {
        return *objects.emplace_back(std::make_unique<T>());
    }

    template <class T>
    static void field(T& place, T value) {
        place = std::move(value);
    }
};

/// It compares bytes, because the `==` that flatc generates compares the addresses of arrays.
struct comparing {
    template <class T>
    static T& at(object_list<T>& objects, std::size_t index) {
        return *objects.at(index);
    }

    template <class T>
    static void field(const T& found, const T& expected) {
        verify(std::ranges::equal(bytes_of(found), bytes_of(expected)), "a field differs");
    }

    template <class T>
    static std::span<const std::byte> bytes_of(const T& value) {
        if constexpr (requires { value.size(); }) {
            return std::as_bytes(std::span{value});
        } else {
            return std::as_bytes(std::span{&value, 1});
        }
    }
};

} // namespace

template <>
class builder<with_flatbuffers> {
public:
    static root_handle<with_flatbuffers> build(tree shape) {
        auto root = std::make_unique<flat::SceneT>();
        walk(shape, *root, filling{});
        return root;
    }
};

template <>
class checker<with_flatbuffers> {
public:
    static void check(tree shape, const root_handle<with_flatbuffers>& root) {
        verify(walk(shape, *root, comparing{}) == shape.size, "the scene has too many objects");
    }
};

contender flatbuffers_contender(tree shape) {
    return {.save = saving<with_flatbuffers>(shape),
            .load = loading<with_flatbuffers>(shape),
            .changed = not_installed{}};
}

} // namespace bench::scene

#else

bench::scene::contender bench::scene::flatbuffers_contender(tree) {
    return {not_installed{}, not_installed{}, not_installed{}};
}

#endif
