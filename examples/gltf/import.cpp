#include "import.hpp"

#include "accessors.hpp"
#include "source.hpp"
#include "verdict.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace gltf {
namespace {

float narrow(double number) {
    return static_cast<float>(number);
}

std::vector<float> narrow(const std::vector<double>& numbers) {
    std::vector<float> narrowed(numbers.size());
    std::ranges::transform(numbers, narrowed.begin(), [](double each) { return narrow(each); });
    return narrowed;
}

/// tinygltf gives 0 for a distance or a ratio that the file leaves out.
std::optional<float> unless_zero(double number) {
    return number == 0 ? std::nullopt : std::optional{narrow(number)};
}

/// A property of an extension, or null.
const tinygltf::Value* find_extension(const tinygltf::ExtensionMap& extensions,
                                      const std::string& name, const std::string& property) {
    const auto found = extensions.find(name);
    return found != extensions.end() && found->second.Has(property) ? &found->second.Get(property)
                                                                    : nullptr;
}

/// Turns glTF's arrays into objects, and its indices into handles.
class Importer {
public:
    explicit Importer(const tinygltf::Model& model) : model_(model) {}

    keel::result<Document> run() {
        // Each kind comes after those that it names. Nodes and skins name each other, so nodes
        // are made first and linked later.
        import_all("images", model_.images, document_.images);
        import_all("materials", model_.materials, document_.materials);
        import_all("meshes", model_.meshes, document_.meshes);
        import_all("lights", model_.lights, document_.lights);
        import_all("cameras", model_.cameras, document_.cameras);
        import_all("nodes", model_.nodes, document_.nodes);
        import_all("skins", model_.skins, document_.skins);
        import_all("animations", model_.animations, document_.animations);
        import_all("scenes", model_.scenes, document_.scenes);
        document_.default_scene = optional(document_.scenes, model_.defaultScene, "scene");
        link_parents();
        reject_cycles();
        link_children();
        if (verdict_.error()) {
            return *verdict_.error();
        }
        return std::move(document_);
    }

private:
    template <class Source, class Class>
    void import_all(std::string_view array, const std::vector<Source>& sources,
                    std::vector<keel::ref<Class>>& objects) {
        for (const Source& source : sources) {
            verdict_.enter(array, objects.size());
            objects.push_back(convert(source));
            objects.back()->name = source.name;
        }
        verdict_.leave();
    }

    keel::ref<Image> convert(const tinygltf::Image& source) {
        auto image = keel::make<Image>();
        image->uri = source.uri;
        return image;
    }

    keel::ref<Material> convert(const tinygltf::Material& source) {
        const tinygltf::PbrMetallicRoughness& surface = source.pbrMetallicRoughness;
        auto material = keel::make<Material>();
        assign(material->base_color, surface.baseColorFactor, "baseColorFactor");
        assign(material->emission, source.emissiveFactor, "emissiveFactor");
        material->metallic = narrow(surface.metallicFactor);
        material->roughness = narrow(surface.roughnessFactor);
        material->alpha_mode = choose<AlphaMode>(source.alphaMode, {"OPAQUE", "MASK", "BLEND"});
        material->alpha_cutoff = narrow(source.alphaCutoff);
        material->double_sided = source.doubleSided;
        add_image(*material, "base_color", surface.baseColorTexture.index);
        add_image(*material, "metallic_roughness", surface.metallicRoughnessTexture.index);
        add_image(*material, "normal", source.normalTexture.index);
        add_image(*material, "occlusion", source.occlusionTexture.index);
        add_image(*material, "emission", source.emissiveTexture.index);
        return material;
    }

    void add_image(Material& material, const char* use, int index) {
        const tinygltf::Texture* const texture =
            index == absent ? nullptr : verdict_.find(model_.textures, index, "texture");
        if (texture != nullptr && texture->source != absent) {
            material.images[use] = required(document_.images, texture->source, "image");
        }
    }

    keel::ref<Mesh> convert(const tinygltf::Mesh& source) {
        auto mesh = keel::make<Mesh>();
        for (const tinygltf::Primitive& primitive : source.primitives) {
            mesh->primitives.push_back(convert(primitive));
        }
        mesh->morph_weights = narrow(source.weights);
        return mesh;
    }

    Primitive convert(const tinygltf::Primitive& source) {
        Primitive primitive;
        if (source.mode > TINYGLTF_MODE_TRIANGLE_FAN) {
            verdict_.reject("glTF has no primitive mode ", source.mode);
        }
        primitive.topology = static_cast<Topology>(source.mode);
        primitive.attributes = convert(source.attributes);
        for (const auto& target : source.targets) {
            primitive.morph_targets.push_back(convert(target));
        }
        if (source.indices != absent) {
            primitive.indices = accessors_.indices(source.indices);
            check_indices(primitive);
        }
        primitive.material = optional(document_.materials, source.material, "material");
        return primitive;
    }

    Attributes convert(const std::map<std::string, int>& source) {
        Attributes attributes;
        for (const auto& [name, accessor] : source) {
            attributes[name] = accessors_.elements(accessor);
        }
        return attributes;
    }

    void check_indices(const Primitive& primitive) {
        const auto* const highest = std::ranges::max_element(primitive.indices);
        for (const auto& [name, elements] : primitive.attributes) {
            const std::size_t count = elements.numbers.size() / elements.width;
            if (highest != primitive.indices.end() && *highest >= count) {
                verdict_.reject("vertex ", *highest, " is out of range; ", name, " has ", count);
            }
        }
    }

    keel::ref<Light> convert(const tinygltf::Light& source) {
        keel::ref<Light> light;
        if (source.type == "spot") {
            auto spot = keel::make<SpotLight>();
            spot->inner_angle = narrow(source.spot.innerConeAngle);
            spot->outer_angle = narrow(source.spot.outerConeAngle);
            light = spot;
        } else if (source.type == "point") {
            light = keel::make<PointLight>();
        } else {
            if (source.type != "directional") {
                verdict_.reject("glTF has no light of type \"", source.type, "\"");
            }
            light = keel::make<DirectionalLight>();
        }
        assign(light->color, source.color, "color");
        light->intensity = narrow(source.intensity);
        if (const keel::ref<PointLight> point = keel::cast<PointLight>(light)) { // or a SpotLight
            point->range = unless_zero(source.range);
        }
        return light;
    }

    keel::ref<Camera> convert(const tinygltf::Camera& source) {
        if (source.type == "orthographic") {
            auto camera = keel::make<OrthographicCamera>();
            camera->near_plane = narrow(source.orthographic.znear);
            camera->far_plane = narrow(source.orthographic.zfar);
            camera->half_width = narrow(source.orthographic.xmag);
            camera->half_height = narrow(source.orthographic.ymag);
            return camera;
        }
        auto camera = keel::make<PerspectiveCamera>();
        camera->near_plane = narrow(source.perspective.znear);
        camera->far_plane = unless_zero(source.perspective.zfar);
        camera->vertical_angle = narrow(source.perspective.yfov);
        camera->aspect_ratio = unless_zero(source.perspective.aspectRatio);
        return camera;
    }

    keel::ref<Node> convert(const tinygltf::Node& source) {
        auto node = keel::make<Node>();
        if (source.matrix.empty()) {
            Pose pose;
            assign(pose.translation, source.translation, "translation");
            assign(pose.rotation, source.rotation, "rotation");
            assign(pose.scale, source.scale, "scale");
            node->transform = pose;
        } else {
            assign(node->transform.emplace<Matrix>(), source.matrix, "matrix");
        }
        node->mesh = optional(document_.meshes, source.mesh, "mesh");
        node->morph_weights = narrow(source.weights);
        node->camera = optional(document_.cameras, source.camera, "camera");
        if (const auto* light = find_extension(source.extensions, "KHR_lights_punctual", "light")) {
            node->light = required(document_.lights, light->GetNumberAsInt(), "light");
        }
        return node;
    }

    keel::ref<Skin> convert(const tinygltf::Skin& source) {
        auto skin = keel::make<Skin>();
        for (const int joint : source.joints) {
            skin->joints.emplace_back(required(document_.nodes, joint, "joint"));
        }
        skin->skeleton = optional(document_.nodes, source.skeleton, "skeleton");
        if (source.inverseBindMatrices != absent) {
            skin->inverse_bind_matrices = accessors_.elements(source.inverseBindMatrices);
        }
        return skin;
    }

    keel::ref<Animation> convert(const tinygltf::Animation& source) {
        auto animation = keel::make<Animation>();
        for (const tinygltf::AnimationChannel& channel : source.channels) {
            if (const auto* sampler = verdict_.find(source.samplers, channel.sampler, "sampler")) {
                animation->channels.push_back(convert(channel, *sampler));
            }
        }
        return animation;
    }

    Channel convert(const tinygltf::AnimationChannel& source,
                    const tinygltf::AnimationSampler& sampler) {
        const auto* const pointer =
            find_extension(source.target_extensions, "KHR_animation_pointer", "pointer");
        return {
            .target = optional(document_.nodes, source.target_node, "node"),
            .property = pointer != nullptr ? pointer->Get<std::string>() : source.target_path,
            .interpolation =
                choose<Interpolation>(sampler.interpolation, {"LINEAR", "STEP", "CUBICSPLINE"}),
            .times = accessors_.elements(sampler.input),
            .values = accessors_.elements(sampler.output),
        };
    }

    keel::ref<Scene> convert(const tinygltf::Scene& source) {
        auto scene = keel::make<Scene>();
        for (const int root : source.nodes) {
            scene->roots.push_back(required(document_.nodes, root, "node"));
        }
        return scene;
    }

    // The weak links up come first, and the refs down only once the nodes are known to form trees:
    // a ring of refs would never be freed.

    void link_parents() {
        for (std::size_t index = 0; index < model_.nodes.size(); ++index) {
            verdict_.enter("nodes", index);
            for (const int number : model_.nodes[index].children) {
                if (const keel::ref<Node> child = required(document_.nodes, number, "child")) {
                    if (!child->parent.expired()) {
                        verdict_.reject("child ", number, " already has a parent");
                    }
                    child->parent = document_.nodes[index];
                }
            }
        }
    }

    /// Climbs from each node until a root, or a node that some climb has passed. If that climb is
    /// this one, it went round.
    void reject_cycles() {
        std::map<keel::ref<Node>, std::size_t> first_climb;
        for (std::size_t index = 0; index < document_.nodes.size(); ++index) {
            keel::ref<Node> node = document_.nodes[index];
            while (node && first_climb.try_emplace(node, index).second) {
                node = node->parent.lock();
            }
            if (node && first_climb[node] == index) {
                verdict_.enter("nodes", index);
                verdict_.reject("its ancestors form a cycle");
            }
        }
    }

    void link_children() {
        for (std::size_t index = 0; index < model_.nodes.size() && !verdict_.error(); ++index) {
            verdict_.enter("nodes", index);
            Node& node = *document_.nodes[index];
            node.skin = optional(document_.skins, model_.nodes[index].skin, "skin");
            for (const int child : model_.nodes[index].children) {
                node.children.push_back(required(document_.nodes, child, "child"));
            }
        }
    }

    template <class Class>
    keel::ref<Class> required(const std::vector<keel::ref<Class>>& objects, int index,
                              std::string_view what) {
        const keel::ref<Class>* const found = verdict_.find(objects, index, what);
        return found != nullptr ? *found : nullptr;
    }

    template <class Class>
    keel::ref<Class> optional(const std::vector<keel::ref<Class>>& objects, int index,
                              std::string_view what) {
        return index == absent ? nullptr : required(objects, index, what);
    }

    /// Leaves the default in place if the file gives no numbers.
    template <std::size_t Size>
    void assign(std::array<float, Size>& target, const std::vector<double>& numbers,
                std::string_view what) {
        if (numbers.size() == Size) {
            std::ranges::copy(narrow(numbers), target.begin());
        } else if (!numbers.empty()) {
            verdict_.reject(what, " needs ", Size, " numbers, and has ", numbers.size());
        }
    }

    /// `spellings` are glTF's, in the order of the enumerators.
    template <class Enum>
    Enum choose(std::string_view word, std::initializer_list<std::string_view> spellings) {
        const auto* const found = std::ranges::find(spellings, word);
        if (found == spellings.end()) {
            verdict_.reject("\"", word, "\" is not one of glTF's modes, such as ",
                            *spellings.begin());
        }
        return static_cast<Enum>(found - spellings.begin());
    }

    const tinygltf::Model& model_;
    Verdict verdict_;
    Accessors accessors_{model_, verdict_};
    Document document_;
};

} // namespace

keel::result<Document> import_document(const std::filesystem::path& path) {
    return read_source(path)
        .and_then([](const tinygltf::Model& model) { return Importer{model}.run(); })
        .or_else([&](keel::error failure) {
            failure.set_file(path.string());
            return failure;
        });
}

} // namespace gltf
