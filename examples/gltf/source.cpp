#include "source.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

// Nothing here is about keel. tinygltf 2.7 drops or refuses some valid glTF and passes over some
// that is invalid, and this file makes up for both.

namespace gltf {
namespace {

namespace fs = std::filesystem;

keel::error invalid(std::string reason) {
    return {keel::errc::bad_value, std::move(reason)};
}

/// A file's JSON, and in a .glb the chunks that follow it.
struct Parts {
    std::string json;
    std::string binary_chunks;
};

// A .glb begins with "glTF", its version, its size, the size of its JSON and "JSON".
constexpr std::size_t glb_header_size = 20;

std::size_t word_at(std::string_view bytes, std::size_t offset) {
    std::size_t word = 0;
    for (std::size_t byte = 0; byte < 4; ++byte) {
        word |= std::size_t{static_cast<unsigned char>(bytes[offset + byte])} << (8 * byte);
    }
    return word;
}

std::string as_word(std::size_t word) {
    return {static_cast<char>(word), static_cast<char>(word >> 8U), static_cast<char>(word >> 16U),
            static_cast<char>(word >> 24U)};
}

keel::result<Parts> split(std::string_view bytes) {
    if (!bytes.starts_with("glTF")) {
        constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
        bytes.remove_prefix(bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
        return Parts{std::string{bytes}, ""};
    }
    if (bytes.size() < glb_header_size || word_at(bytes, 8) > bytes.size()) {
        return invalid("the .glb is cut short");
    }
    const std::size_t size = word_at(bytes, 8);
    const std::size_t json_size = word_at(bytes, 12);
    if (word_at(bytes, 4) != 2 || size < glb_header_size || json_size > size - glb_header_size) {
        return invalid("the .glb's header is damaged, or is not of version 2");
    }
    const std::string_view body = bytes.substr(glb_header_size, size - glb_header_size);
    const std::string_view chunks = body.substr(json_size);
    if (!chunks.empty() && (chunks.size() < 8 || word_at(chunks, 0) > chunks.size() - 8)) {
        return invalid("the .glb's binary chunk is cut short");
    }
    return Parts{std::string{body.substr(0, json_size)}, std::string{chunks}};
}

std::string as_glb(Parts parts) {
    parts.json.resize((parts.json.size() + 3) / 4 * 4, ' ');
    const std::size_t size = glb_header_size + parts.json.size() + parts.binary_chunks.size();
    return "glTF" + as_word(2) + as_word(size) + as_word(parts.json.size()) + "JSON" + parts.json +
           parts.binary_chunks;
}

keel::result<Parts> read_parts(const fs::path& path) {
    std::error_code cause;
    const std::uintmax_t size = fs::file_size(path, cause);
    if (cause) {
        return keel::error{keel::errc::io_failed, "cannot open the file: " + cause.message()};
    }
    if (size > INT32_MAX) {
        return keel::error{keel::errc::limit_exceeded, "the file is larger than 2 GiB"};
    }
    std::string bytes(static_cast<std::size_t>(size), '\0');
    std::ifstream file{path, std::ios::binary};
    if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) {
        return keel::error{keel::errc::io_failed,
                           "cannot read the file: " + std::generic_category().message(errno)};
    }
    return split(bytes);
}

/// tinygltf's complaints on one line, less the one about a property that glTF makes optional.
std::string tidy_complaints(const std::string& complaints) {
    std::string kept;
    std::istringstream lines{complaints};
    for (std::string line; std::getline(lines, line);) {
        if (!line.empty() && !line.starts_with("'inverseBindMatrices' property is missing")) {
            constexpr std::size_t longest = 300; // it may quote a whole data URI
            kept.append(kept.empty() ? "" : " ").append(line, 0, longest);
        }
    }
    return kept;
}

keel::result<tinygltf::Model> parse(const Parts& parts, const fs::path& folder) {
    tinygltf::TinyGLTF parser;
    parser.SetImageLoader([](auto...) { return true; }, nullptr);
    tinygltf::Model model;
    std::string complaints;
    std::string warnings; // of missing images
    bool parsed = false;
#if defined(__cpp_exceptions)
    try {
#endif
        if (parts.binary_chunks.empty()) {
            parsed = parser.LoadASCIIFromString(&model, &complaints, &warnings, parts.json.data(),
                                                static_cast<unsigned>(parts.json.size()),
                                                folder.string());
        } else {
            const std::string glb = as_glb(parts);
            parsed = parser.LoadBinaryFromMemory(
                &model, &complaints, &warnings, reinterpret_cast<const unsigned char*>(glb.data()),
                static_cast<unsigned>(glb.size()), folder.string());
        }
#if defined(__cpp_exceptions)
    } catch (const std::exception& thrown) {
        complaints += thrown.what();
    }
#endif
    // A complaint counts even on success, as it means that a primitive or a channel was dropped.
    complaints = tidy_complaints(complaints);
    if (!parsed || !complaints.empty()) {
        return invalid(complaints.empty() ? "not valid glTF" : "not valid glTF: " + complaints);
    }
    return model;
}

/// Where glTF has indices, counts and offsets; `*` is each element or member. tinygltf takes any
/// other value in these places for an absent one.
constexpr std::array<std::string_view, 18> whole_number_paths{
    "scene/",
    "scenes/*/nodes/*/",
    "nodes/*/children/*/",
    "nodes/*/mesh/",
    "nodes/*/skin/",
    "nodes/*/camera/",
    "nodes/*/extensions/KHR_lights_punctual/light/",
    "meshes/*/primitives/*/indices/",
    "meshes/*/primitives/*/material/",
    "meshes/*/primitives/*/mode/",
    "meshes/*/primitives/*/targets/*/*/",
    "skins/*/joints/*/",
    "skins/*/skeleton/",
    "animations/*/channels/*/target/node/",
    "accessors/*/bufferView/",
    "accessors/*/byteOffset/",
    "bufferViews/*/byteOffset/",
    "bufferViews/*/byteStride/",
};

bool has_whole_numbers(const tinygltf::Value& value, std::string_view path) {
    if (path.empty()) {
        return value.IsInt() && value.GetNumberAsInt() >= 0;
    }
    const std::string step{path.substr(0, path.find('/'))};
    const auto holds = [&](const tinygltf::Value& child) {
        return has_whole_numbers(child, path.substr(step.size() + 1));
    };
    if (value.IsArray()) {
        return step == "*" && std::ranges::all_of(value.Get<tinygltf::Value::Array>(), holds);
    }
    return value.IsObject() &&
           std::ranges::all_of(value.Get<tinygltf::Value::Object>(), [&](const auto& member) {
               return (step != "*" && step != member.first) || holds(member.second);
           });
}

/// Checks what tinygltf does not. It keeps any JSON that it finds under "extras", so it can be made
/// to give the whole file as a plain tree.
keel::result<void> check_json(const std::string& json) {
    const auto wrapped = parse({R"({"asset":{"version":"2.0"},"extras":)" + json + "}", ""}, {});
    if (!wrapped) {
        const auto bare = parse({json, ""}, {}); // for the true line and column
        return bare ? wrapped.error() : bare.error();
    }
    const tinygltf::Value& root = wrapped->extras;
    if (!root.Has("asset")) {
        return invalid("not glTF: the JSON has no \"asset\"");
    }
    const tinygltf::Value& asset = root.Get("asset");
    if (!asset.Has("version") || !asset.Get("version").Get<std::string>().starts_with("2.")) {
        return invalid("asset.version must be \"2.0\"; older glTF is not supported");
    }
    if (root.Has("extensionsRequired")) {
        for (const auto& entry : root.Get("extensionsRequired").Get<tinygltf::Value::Array>()) {
            const std::string& name = entry.Get<std::string>();
            if (name == "KHR_draco_mesh_compression" || name.ends_with("_meshopt_compression")) {
                return invalid(name + " is not supported; export without mesh compression");
            }
        }
    }
    for (const std::string_view path : whole_number_paths) {
        if (!has_whole_numbers(root, path)) {
            return invalid(std::string{path.substr(0, path.size() - 1)} +
                           " must be a whole number, and not negative");
        }
    }
    return {};
}

/// Calls `rewrite(rest, out)` at the value of each member named `key`. It may add to the output,
/// and take from the front of the rest.
template <class Rewrite>
std::string rewrite_values(std::string_view rest, std::string_view key, Rewrite rewrite) {
    std::string out;
    for (std::size_t found = 0; (found = rest.find(key)) != std::string_view::npos;) {
        const std::size_t key_end = found + key.size();
        const std::size_t value =
            std::min(rest.find_first_not_of(": \t\r\n", key_end), rest.size());
        const bool is_key = rest.find(':', key_end) < value;
        out += rest.substr(0, value);
        rest.remove_prefix(value);
        if (is_key) {
            rewrite(rest, out);
        }
    }
    return out.append(rest);
}

/// tinygltf drops a channel whose target has no node, so each target gets an absent one. A real
/// one comes later, and wins.
std::string with_target_nodes(std::string_view json) {
    return rewrite_values(json, R"("target")", [](std::string_view& rest, std::string& out) {
        if (rest.starts_with('{') && rest[rest.find_first_not_of(" \t\r\n", 1)] == '"') {
            rest.remove_prefix(1);
            out += R"({"node":-1,)";
        }
    });
}

/// tinygltf refuses indices whose accessor has no buffer view, but does not look at a negative
/// accessor. This maps 0, 1, 2... to -2, -3, -4... and back, and leaves `absent` alone.
int mirrored(int accessor) {
    return accessor == absent ? absent : -2 - std::min(accessor, INT32_MAX - 1);
}

std::string with_mirrored_indices(std::string_view json) {
    return rewrite_values(json, R"("indices")", [](std::string_view& rest, std::string& out) {
        int accessor = 0;
        const auto [end, failure] =
            std::from_chars(rest.data(), rest.data() + rest.size(), accessor);
        if (failure == std::errc{}) {
            rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
            out += std::to_string(mirrored(accessor));
        }
    });
}

} // namespace

keel::result<tinygltf::Model> read_source(const fs::path& path) {
    keel::result<Parts> parts = read_parts(path);
    if (!parts) {
        return parts.error();
    }
    if (const keel::result<void> checked = check_json(parts->json); !checked) {
        return checked.error();
    }
    parts->json = with_mirrored_indices(with_target_nodes(parts->json));
    keel::result<tinygltf::Model> model = parse(*parts, path.parent_path());
    if (model) {
        for (tinygltf::Mesh& mesh : model->meshes) {
            for (tinygltf::Primitive& primitive : mesh.primitives) {
                primitive.indices = mirrored(primitive.indices);
            }
        }
    }
    return model;
}

} // namespace gltf
