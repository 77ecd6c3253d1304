#include "workloads/text/saving.hpp"

#include <rapidjson/writer.h>

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <unordered_map>

namespace bench::text {
namespace {

/// RapidJSON's writer, with a short call for each kind of value.
class writer : public rapidjson::Writer<rapidjson::StringBuffer> {
public:
    explicit writer(rapidjson::StringBuffer& text) : Writer(text) {}

    void string(std::string_view text) {
        String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
    }

    template <std::size_t Count>
    void floats(const std::array<float, Count>& all) {
        StartArray();
        for (const float each : all) {
            Double(each);
        }
        EndArray();
    }
};

/// Writes the scene's objects in the order that they are first mentioned. That gives their ids.
class scene_writer {
public:
    scene_writer(rapidjson::StringBuffer& text, std::size_t count) : out_(text) {
        ids_.reserve(count);
        objects_.reserve(count);
    }

    void write(const scene_root& root) {
        out_.StartObject();
        out_.string("root");
        write_handle(root.get());
        out_.string("objects");
        out_.StartArray();
        for (std::uint32_t id = 0; id < objects_.size(); ++id) {
            out_.StartObject();
            out_.string("$id");
            write_id(id);
            out_.string("$class");
            write_object(objects_[id]);
            out_.EndObject();
        }
        out_.EndArray();
        out_.EndObject();
    }

private:
    void write_id(std::uint32_t id) {
        std::array<char, 12> digits{};
        out_.string({digits.data(), std::to_chars(digits.data(), &digits.back(), id).ptr});
    }

    void write_handle(const keel::any_object* target) {
        if (target == nullptr) {
            out_.Null();
            return;
        }
        const auto [known, is_new] =
            ids_.try_emplace(target, static_cast<std::uint32_t>(objects_.size()));
        if (is_new) {
            objects_.push_back(target);
        }
        write_id(known->second);
    }

    void write_spatial(std::string_view class_name, const scene_classes::spatial& object) {
        out_.string(class_name);
        out_.string("name");
        out_.string(object.name);
        out_.string("local");
        out_.floats(object.local);
        out_.string("parent");
        write_handle(object.parent.lock().get());
    }

    /// Writes the class's name, and then the fields.
    void write_object(const keel::any_object* object) {
        if (const auto* const mesh = keel::cast<scene_classes::mesh>(object)) {
            write_spatial("mesh", *mesh);
            out_.string("look");
            write_handle(mesh->look.get());
            out_.string("shape");
            write_handle(mesh->shape.get());
        } else if (const auto* const light = keel::cast<scene_classes::light>(object)) {
            write_spatial("light", *light);
            out_.string("tint");
            out_.floats(light->tint);
        } else if (const auto* const node = keel::cast<scene_classes::node>(object)) {
            write_spatial("node", *node);
            out_.string("children");
            out_.StartArray();
            for (const auto& child : node->children) {
                write_handle(child.get());
            }
            out_.EndArray();
        } else if (const auto* const material = keel::cast<scene_classes::material>(object)) {
            out_.string("material");
            out_.string("name");
            out_.string(material->name);
            out_.string("parameters");
            out_.floats(material->parameters);
        } else {
            out_.string("geometry");
            out_.string("vertices");
            out_.StartArray();
            for (const scene::vertex& each :
                 keel::cast<scene_classes::geometry>(object)->vertices) {
                out_.floats(each);
            }
            out_.EndArray();
        }
    }

    writer out_;
    std::pmr::monotonic_buffer_resource memory_;
    std::pmr::unordered_map<const keel::any_object*, std::uint32_t> ids_{&memory_};
    std::vector<const keel::any_object*> objects_;
};

} // namespace

rapidjson::StringBuffer write_by_hand(const scene_root& root, std::size_t count) {
    rapidjson::StringBuffer text;
    scene_writer{text, count}.write(root);
    return text;
}

rapidjson::StringBuffer write_by_hand(const std::vector<values::record>& all) {
    rapidjson::StringBuffer text;
    writer out{text};
    out.StartArray();
    for (const values::record& each : all) {
        out.StartObject();
        out.string("id");
        out.Uint(each.id);
        out.string("position");
        out.floats(each.position);
        out.string("name");
        out.string(each.name);
        out.string("tags");
        out.StartArray();
        for (const std::uint16_t tag : each.tags) {
            out.Uint(tag);
        }
        out.EndArray();
        out.EndObject();
    }
    out.EndArray();
    return text;
}

} // namespace bench::text
