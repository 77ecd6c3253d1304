#include "workloads/text/loading.hpp"

#include <rapidjson/document.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <unordered_map>

namespace bench::text {
namespace {

using classes = scene::with_keel<false>;
using rapidjson::Value;

rapidjson::Document parse(const std::string& text) {
    rapidjson::Document document;
    document.Parse<rapidjson::kParseFullPrecisionFlag>(text.c_str());
    verify(!document.HasParseError(), "RapidJSON refuses the text");
    return document;
}

std::string_view string_of(const Value& value) {
    return {value.GetString(), value.GetStringLength()};
}

/// A key's value. RapidJSON's `operator[]` would measure the key's length each time.
template <std::size_t Size>
const Value& member(const Value& object, const char (&key)[Size]) {
    return object.FindMember(Value{rapidjson::StringRef(key, Size - 1)})->value;
}

template <std::size_t Count>
void read_floats(const Value& array, std::array<float, Count>& all) {
    for (rapidjson::SizeType index = 0; index < Count; ++index) {
        all[index] = array[index].GetFloat();
    }
}

/// Makes all the objects first, and then fills them, since an id may be mentioned before its
/// object.
class scene_reader {
public:
    keel::ref<classes::node> read(const Value& file) {
        const Value& listed = member(file, "objects");
        objects_.reserve(listed.Size());
        by_id_.reserve(listed.Size());
        for (const Value& each : listed.GetArray()) {
            objects_.push_back(make(string_of(member(each, "$class"))));
            by_id_.emplace(string_of(member(each, "$id")), objects_.back().get());
        }
        for (rapidjson::SizeType index = 0; index < listed.Size(); ++index) {
            fill(objects_[index].get(), listed[index]);
        }
        return find<classes::node>(member(file, "root"));
    }

private:
    static keel::ref<keel::any_object> make(std::string_view name) {
        if (name == "mesh") {
            return keel::make<classes::mesh>();
        }
        if (name == "light") {
            return keel::make<classes::light>();
        }
        if (name == "node") {
            return keel::make<classes::node>();
        }
        if (name == "material") {
            return keel::make<classes::material>();
        }
        return keel::make<classes::geometry>();
    }

    template <class T>
    keel::ref<T> find(const Value& id) const {
        return keel::ref<T>{id.IsNull() ? nullptr : keel::cast<T>(by_id_.at(string_of(id)))};
    }

    void fill_spatial(classes::spatial& object, const Value& fields) const {
        object.name = string_of(member(fields, "name"));
        read_floats(member(fields, "local"), object.local);
        object.parent = find<classes::node>(member(fields, "parent"));
    }

    void fill(keel::any_object* object, const Value& fields) const {
        if (auto* const mesh = keel::cast<classes::mesh>(object)) {
            fill_spatial(*mesh, fields);
            mesh->look = find<classes::material>(member(fields, "look"));
            mesh->shape = find<classes::geometry>(member(fields, "shape"));
        } else if (auto* const light = keel::cast<classes::light>(object)) {
            fill_spatial(*light, fields);
            read_floats(member(fields, "tint"), light->tint);
        } else if (auto* const node = keel::cast<classes::node>(object)) {
            fill_spatial(*node, fields);
            const Value& children = member(fields, "children");
            node->children.reserve(children.Size());
            for (const Value& each : children.GetArray()) {
                node->children.push_back(find<classes::spatial>(each));
            }
        } else if (auto* const material = keel::cast<classes::material>(object)) {
            material->name = string_of(member(fields, "name"));
            read_floats(member(fields, "parameters"), material->parameters);
        } else {
            std::vector<scene::vertex>& vertices = keel::cast<classes::geometry>(object)->vertices;
            const Value& rows = member(member(fields, "vertices"), "$rows");
            vertices.reserve(rows.Size());
            for (const Value& row : rows.GetArray()) {
                read_floats(row, vertices.emplace_back());
            }
        }
    }

    std::vector<keel::ref<keel::any_object>> objects_;
    std::pmr::monotonic_buffer_resource memory_;
    std::pmr::unordered_map<std::string_view, keel::any_object*> by_id_{&memory_};
};

} // namespace

keel::ref<classes::node> read_scene_by_hand(const std::string& text) {
    return scene_reader{}.read(parse(text));
}

std::vector<values::record> read_records_by_hand(const std::string& text) {
    const rapidjson::Document file = parse(text);
    const Value& listed = member(file, "root");
    std::vector<values::record> all;
    all.reserve(listed.Size());
    for (const Value& fields : listed.GetArray()) {
        values::record& made = all.emplace_back();
        made.id = member(fields, "id").GetUint();
        read_floats(member(fields, "position"), made.position);
        made.name = string_of(member(fields, "name"));
        const Value& tags = member(fields, "tags");
        made.tags.reserve(tags.Size());
        for (const Value& tag : tags.GetArray()) {
            made.tags.push_back(static_cast<std::uint16_t>(tag.GetUint()));
        }
    }
    return all;
}

} // namespace bench::text
