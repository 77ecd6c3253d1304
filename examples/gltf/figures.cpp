#include "figures.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <system_error>
#include <unordered_set>
#include <utility>
#include <vector>

namespace gltf {
namespace {

std::string label_of(const std::filesystem::path& file) {
    std::error_code ignored;
    const auto folder = absolute(file, ignored).lexically_normal().parent_path().filename();
    return (folder == file.stem() ? folder / file.filename() : file.filename()).generic_string();
}

/// Goes level by level: a hierarchy may be far deeper than the stack.
std::size_t depth_of(const Document& document) {
    std::vector<keel::ref<Node>> level = document.nodes;
    std::erase_if(level, [](const keel::ref<Node>& node) { return !node->parent.expired(); });
    std::size_t depth = 0;
    for (; !level.empty(); ++depth) {
        std::vector<keel::ref<Node>> next;
        for (const keel::ref<Node>& node : level) {
            next.insert(next.end(), node->children.begin(), node->children.end());
        }
        level = std::move(next);
    }
    return depth;
}

std::size_t vertices_of(const Mesh& mesh) {
    std::size_t vertices = 0;
    for (const Primitive& primitive : mesh.primitives) {
        const auto found = primitive.attributes.find("POSITION");
        if (found != primitive.attributes.end()) {
            vertices += found->second.numbers.size() / found->second.width;
        }
    }
    return vertices;
}

bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

} // namespace

std::string table_of_figures(const std::filesystem::path& file, const Document& document) {
    // Handles hash and compare by object, so this is right only if the load kept the sharing.
    std::unordered_set<keel::ref<Mesh>> meshes_used;
    std::size_t nodes_with_mesh = 0;
    std::size_t vertices = 0;
    std::size_t non_ascii_names = 0;
    for (const keel::ref<Node>& node : document.nodes) {
        if (node->mesh) {
            ++nodes_with_mesh;
            if (meshes_used.insert(node->mesh).second) {
                vertices += vertices_of(*node->mesh);
            }
        }
        if (!is_ascii(node->name)) {
            ++non_ascii_names;
        }
    }

    std::size_t joints = 0;
    for (const keel::ref<Skin>& skin : document.skins) {
        for (const keel::weak<Node>& joint : skin->joints) {
            if (!joint.expired()) {
                ++joints;
            }
        }
    }

    const std::initializer_list<std::pair<const char*, std::size_t>> figures{
        {"nodes", document.nodes.size()},
        {"meshes", document.meshes.size()},
        {"materials", document.materials.size()},
        {"nodes_with_mesh", nodes_with_mesh},
        {"distinct_meshes_used", meshes_used.size()},
        {"max_depth", depth_of(document)},
        {"total_vertices", vertices},
        {"skins", document.skins.size()},
        {"joint_refs", joints},
        {"lights", document.lights.size()},
        {"cameras", document.cameras.size()},
        {"animations", document.animations.size()},
        {"non_ascii_node_names", non_ascii_names},
    };
    std::string header = "file";
    std::string row = label_of(file);
    for (const auto& [column, value] : figures) {
        header.append("\t").append(column);
        row.append("\t").append(std::to_string(value));
    }
    return header + '\n' + row + '\n';
}

} // namespace gltf
