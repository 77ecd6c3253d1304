#include "prefab/workshop.hpp"

namespace workshop {

using support::require_success;
using support::value_of;

const keel::catalog& types() {
    static const keel::catalog all{keel::registry<Motor, Dial>{}};
    return all;
}

std::string state_of(const part& root) {
    const keel::byte_buffer bytes = value_of(
        keel::to_bytes(types(), root, {.ids = keel::ids::none, .prefabs = keel::prefabs::baked}));
    const keel::document file = value_of(keel::document::from_bytes(bytes));
    keel::seed_ids(1);
    std::string text = value_of(keel::to_json({}, file));
    keel::seed_ids(std::nullopt);
    return text.substr(0, text.find("\n  \"schema\""));
}

std::string overrides_of(const part& instance) {
    return value_of(keel::overrides(types(), *instance)).text();
}

project::project() : assets(types(), {.text = keel::json_form}) {
    assets.mount(value_of(keel::folder::open(folder.path / ".")));
}

void project::save(const std::string& key, const part& root) {
    const keel::save_options with_ids{.ids = keel::ids::all};
    require_success(key.ends_with(".json")
                        ? keel::save_json(types(), root, folder.path / key, with_ids)
                        : keel::save(types(), root, folder.path / key, with_ids));
}

part project::load(const std::string& key, keel::load_report* report) {
    const keel::load_options options{.report = report, .context = assets};
    return value_of(key.ends_with(".json")
                        ? keel::load_json<part>(types(), folder.path / key, options)
                        : keel::load<part>(types(), folder.path / key, options));
}

part project::instantiate(const std::string& key) {
    return value_of(keel::instantiate<Part>(assets, key));
}

void project::edit(const std::string& key, const std::function<void(const part&)>& change) {
    {
        const part root = load(key);
        change(root);
        save(key, root);
    }
    require_success(assets.reload(key));
}

part project::reopened(const part& root, const std::string& key) {
    save(key, root);
    return load(key);
}

} // namespace workshop
