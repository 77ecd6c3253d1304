// Overrides that were saved before their classes changed.

#include "prefab/studio.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

namespace {

using support::value_of;

namespace release_1 {

class Part;
enum class Finish { matt, gloss, rust };

struct Item {
    int count = 0;
    keel::weak<Part> owner;
};

struct PartData {
    float radius = 1;
    int weight = 0;
    float degrees = 0;
    int scratches = 0;
    Finish finish = Finish::matt;
    Finish trim = Finish::matt;
    std::map<std::string, Item> cargo;
    std::vector<Item> spares;
    std::vector<keel::ref<Part>> children;
};

class Part : public keel::object<Part, PartData> {};

} // namespace release_1

namespace release_2 {

class Part;
enum class Finish { chrome, matt, shiny };

constexpr auto describe(keel::tag<Finish>) {
    return keel::renamed("gloss", "shiny");
}

struct Item {
    double count = 0;
    int quality = 5;
    keel::weak<Part> owner;
};

struct PartData {
    float size = 1;
    double weight = 0;
    float turns = 0;
    Finish finish = Finish::matt;
    Finish trim = Finish::matt;
    std::map<std::string, Item> cargo;
    std::vector<Item> spares;
    std::vector<keel::ref<Part>> children;
};

class Part : public keel::object<Part, PartData> {
    friend constexpr auto describe(keel::tag<Part>) {
        return keel::members(keel::renamed("radius", "size"), keel::retired("scratches"),
                             keel::converted<float>("degrees", [](Part& part, float degrees) {
                                 part.turns = degrees / 360;
                             }));
    }
};

} // namespace release_2

} // namespace

TEST_CASE("overrides follow their objects, and the changes of their classes") {
    const bool is_text = GENERATE(false, true);
    const support::text_folder folder;
    const auto open_cache = [&](keel::asset_cache& assets) {
        assets.mount(value_of(keel::folder::open(folder.path / ".")));
    };
    {
        using namespace release_1;
        const keel::catalog types{keel::registry<Part>{}};
        keel::asset_cache assets{types};
        open_cache(assets);
        const keel::ref<Part> prefab = keel::make<Part>();
        prefab->children = {keel::make<Part>()};
        prefab->children[0]->cargo["nut"].count = 1;
        keel::save(types, prefab, folder.path / "car.keel", {.ids = keel::ids::all}).value();

        const keel::ref<Part> car = value_of(keel::instantiate<Part>(assets, "car.keel"));
        Part& wheel = *car->children[0];
        wheel.radius = 3;
        wheel.weight = 7;
        wheel.degrees = 180;
        wheel.finish = Finish::gloss;
        wheel.cargo["bolt"] = {2, car};
        wheel.spares = {{4, car}};
        wheel.children.push_back(keel::make<Part>());
        (is_text ? keel::save_json(types, car, folder.path / "level")
                 : keel::save(types, car, folder.path / "level"))
            .value();
        wheel.trim = Finish::rust;
        wheel.scratches = 2;
        keel::save(types, car, folder.path / "worn").value();

        const keel::ref<Part> axle = keel::make<Part>();
        axle->children = prefab->children;
        prefab->children = {axle};
        keel::save(types, prefab, folder.path / "car.keel").value();
    }

    using namespace release_2;
    using handle = keel::ref<Part>;
    const keel::catalog types{keel::registry<Part>{}};
    keel::asset_cache assets{types};
    open_cache(assets);
    keel::load_report report;
    const keel::load_options options{.report = &report, .context = assets};
    const handle first =
        value_of(is_text ? keel::load_json<handle>(types, folder.path / "level", options)
                         : keel::load<handle>(types, folder.path / "level", options));
    CHECK(report.text().empty());
    const handle second =
        value_of(keel::from_bytes<handle>(types, value_of(keel::to_bytes(types, first)), options));
    for (const handle& car : {first, second}) {
        REQUIRE(car->children.size() == 1);
        Part& wheel = *car->children[0]->children.at(0);
        CHECK((wheel.size == 3 && wheel.weight == 7 && wheel.turns == 0.5F));
        CHECK(wheel.finish == Finish::shiny);
        CHECK((wheel.cargo["nut"].count == 1 && wheel.cargo["bolt"].count == 2));
        CHECK((wheel.cargo["bolt"].quality == 5 && wheel.cargo["bolt"].owner.lock() == car));
        CHECK((wheel.spares.at(0).count == 4 && wheel.spares[0].owner.lock() == car));
        CHECK(wheel.children.size() == 1);
    }

    const handle worn = value_of(keel::load<handle>(types, folder.path / "worn", options));
    CHECK(report.entries.size() == 2);
    CHECK(support::contains(value_of(keel::to_json(types, worn)), R"(: trim": "rust")"));
}
