#include "support/results.hpp"

#include <keel/json.hpp>
#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

// Attributes, from the description to `member_info` and the exported catalog. They share a file so
// that their catalog is compiled once.

namespace {

using support::value_of;

struct Units {
    std::string_view name;
};

struct Step {
    double size;
};

struct Advanced {};

enum class Widget { slider, dial };

struct Menu {
    const char* title;
    std::span<const std::string_view> choices;
    std::array<std::pair<Units, int>, 1> scales;
    std::optional<std::string_view> hint;
    const std::variant<int, Step> start;
};

constexpr std::array<std::string_view, 2> finishes{"oak", "steel"};

class Icon {
public:
    constexpr explicit Icon(std::string_view file) : file_(file) {}

    friend constexpr auto describe(keel::tag<Icon>) {
        return keel::members(keel::named("Picture"), keel::member<&Icon::file_>());
    }

private:
    std::string_view file_;
};

// These have no saved form.

struct Validator {
    bool (*accepts)(int);
};

struct Switches {
    bool is_hidden : 1;
    int level : 4;
};

struct Metres : Units {};

struct Letters {
    char code[3];
};

struct Either {
    int kind;
    union {
        int whole;
        float real;
    };
};

struct Amount {
    union {
        int whole;
        float real;
    };
};

struct Table {
    const std::array<std::string_view, 2>& rows;
};

struct Tree {
    std::span<const Tree> branches;
};

struct Hinge {
    float angle = 0;
    int wear = 0;

    friend constexpr auto describe(keel::tag<Hinge>) {
        return keel::members(keel::all_fields, keel::member<&Hinge::angle>().with(Units{"deg"}));
    }
};

class Lockable : public keel::facet<Lockable> {
public:
    int code = 0;

    friend constexpr auto describe(keel::tag<Lockable>) {
        return keel::member<&Lockable::code>().with(keel::read_only);
    }
};

class Door : public keel::object<Door, Lockable> {
public:
    float speed = 90;
    int finish = 0;
    int odd = 0;
    int visits = 0;
    Hinge hinge;
    keel::signal<float> opened;

    void open() {}
    [[nodiscard]] int width() const { return width_; }
    void set_width(int width) { width_ = width; }

    friend constexpr auto describe(keel::tag<Door>) {
        return keel::members(
            keel::member<&Door::speed>("How fast")
                .range(0, 360)
                .with(Units{"deg/s"}, keel::read_only),
            keel::member<&Door::finish>().with(
                Menu{nullptr, finishes, {{{Units{"mm"}, 10}}}, "pick", Step{2}}, "text", 7),
            keel::member<&Door::odd>().with(Validator{[](int number) { return number % 2 == 1; }},
                                            Switches{true, 3}, Metres{{"m"}}, Letters{"ab"},
                                            Either{1, {2}}, Amount{{2}}, Table{finishes}, Tree{},
                                            [] {}),
            keel::member<&Door::visits>()
                .with(Step{5})
                .named("count")
                .with(Advanced{}, keel::read_only)
                .transient()
                .with(Widget::dial)
                .range(0, 9),
            keel::member<&Door::hinge>(),
            keel::property<&Door::width, &Door::set_width>("width").with(Units{"cm"}),
            keel::member<&Door::opened>().with(Units{"deg"}),
            keel::member<&Door::open>().with(Icon{"open.png"}));
    }

private:
    int width_ = 80;
};

const keel::catalog& types() {
    static const keel::catalog all{keel::registry<Door>{}};
    return all;
}

keel::member_info member(std::string_view name) {
    const std::vector<keel::member_info> all = types().find("Door")->members();
    const auto found = std::ranges::find(all, name, &keel::member_info::name);
    REQUIRE(found != all.end());
    return *found;
}

} // namespace

TEST_CASE("fields, properties, signals and slots give their attributes by type") {
    CHECK(member("speed").attribute<Units>()->name == "deg/s");
    CHECK(member("speed").attribute<const Units>() == member("speed").attribute<Units>());
    CHECK(member("width").attribute<Units>()->name == "cm");
    CHECK(member("opened").attribute<Units>()->name == "deg");
    CHECK(member("open").attribute<Icon>() != nullptr);
    CHECK(member("speed").attribute<Step>() == nullptr);
    CHECK(member("hinge").attribute<Units>() == nullptr);
    CHECK(member("hinge").attributes.empty());
}

TEST_CASE("a plain struct's field has attributes beside all_fields") {
    const std::vector<keel::member_info> fields = keel::members_of(member("hinge").type);
    REQUIRE(fields.size() == 2);
    CHECK(fields[0].attribute<Units>()->name == "deg");
    CHECK(fields[1].attributes.empty());
}

TEST_CASE("attributes and other modifiers come in any order") {
    const keel::member_info speed = member("speed");
    CHECK(speed.comment == "How fast");
    CHECK(speed.range == keel::number_range{0, 360});

    const keel::member_info count = member("count");
    CHECK(count.is_transient);
    CHECK(count.is_read_only);
    CHECK(count.range == keel::number_range{0, 9});
    REQUIRE(count.attributes.size() == 4);
    CHECK(count.attributes[0].get_if<Step>()->size == 5);
    CHECK(count.attributes[1].type.is<Advanced>());
    CHECK(count.attributes[2].type.is<keel::read_only_t>());
    CHECK(count.attributes[3].value.as<Widget>().value() == Widget::dial);
}

TEST_CASE("an attribute's value has strings and lists in place of views") {
    const keel::attribute_info units = member("speed").attributes.at(0);
    CHECK(units.type.is<Units>());
    CHECK(units.type.name() == "Units");
    CHECK(units.value.text() == R"({name: "deg/s"})");
    CHECK(member("count").attributes.at(0).value.get_if<Step>()->size == 5);

    const keel::member_info finish = member("finish");
    CHECK(finish.attribute<Menu>()->choices.data() == finishes.data());
    CHECK(finish.attributes.at(1).value == "text");
    CHECK(*finish.attribute<int>() == 7);
}

TEST_CASE("an attribute that cannot be saved is still found by its type") {
    const keel::member_info odd = member("odd");
    CHECK(odd.attribute<Validator>()->accepts(3));
    CHECK(odd.attribute<Switches>()->level == 3);
    CHECK(odd.attribute<Metres>()->name == "m");
    CHECK(odd.attribute<Units>() == nullptr);
    CHECK(odd.attribute<Letters>()->code[1] == 'b');
    CHECK(odd.attribute<Either>()->kind == 1);
    CHECK(odd.attributes.size() == 9);
    for (const keel::attribute_info& each : odd.attributes) {
        CHECK(!each.value.has_value());
    }
}

TEST_CASE("a load writes a read-only field") {
    CHECK(member("code").is_read_only);
    CHECK(member("speed").attribute<keel::read_only_t>() != nullptr);
    CHECK(!member("width").is_read_only);

    const keel::ref<Door> door = keel::make<Door>();
    door->speed = 12;
    door->code = 34;
    const std::string text = value_of(keel::to_json(types(), door));
    const keel::ref<Door> copy = value_of(keel::from_json<keel::ref<Door>>(types(), text));
    CHECK(copy->speed == 12);
    CHECK(copy->code == 34);
    CHECK(text.find("Units") == std::string::npos);
}

TEST_CASE("an exported catalog has the attributes that can be saved") {
    const std::string text = value_of(keel::catalog_to_json(types()));
    INFO(text);
    for (
        const std::string_view expected : {
            R"("is_read_only": true, "attributes": [{"type": "Units", "value": {"name": "deg/s"}}])",
            R"({"name": "code", "type": "i32", "default": 0, "is_read_only": true, "owner")",
            R"({"name": "odd", "type": "i32", "default": 0, "owner": "Door"})",
            R"({"type": "Advanced", "value": {}}, {"type": "Widget", "value": "dial"}])",
            R"({"type": "string", "value": "text"}, {"type": "i32", "value": 7}])",
            R"("parameters": [], "attributes": [{"type": "Picture", "value": {"file": "open.png"}}])",
            R"("default": 0.0, "attributes": [{"type": "Units", "value": {"name": "deg"}}]})",
            R"("choices": ["oak", "steel"])",
            R"("hint": "pick")",
            R"({"name": "choices", "type": {"list": "string"})",
        }) {
        CAPTURE(expected);
        CHECK(text.find(expected) != std::string::npos);
    }
    CHECK(text.find("Units#2") == std::string::npos);
}
