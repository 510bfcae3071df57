#include "formats/fabric/fabric_reader.hpp"

#include <expat.h>

#include <map>

namespace weft {
namespace {

// No exception may pass through Expat, so a fault is only noted here.
struct GraphMlElements {
  void open(const std::string& tag, const XML_Char** attributes) {
    const auto attribute = [&](std::string_view name) {
      const XML_Char** pair = attributes;
      while (*pair != nullptr && *pair != name) pair += 2;
      return std::string(*pair == nullptr ? "" : pair[1]);
    };
    const std::string parent = open_tags.empty() ? "" : open_tags.back();
    open_tags.push_back(tag);
    text.clear();
    if (tag == "key") meaning = meanings[attribute("id")] = attribute("attr.name");
    if (tag == "data") meaning = parent == "node" && !open_nodes.empty() ? meanings[attribute("key")] : "";
    if (tag == "node") open_nodes.emplace_back(DeclaredGraph::Node{attribute("id")}, false);
    if (tag == "edge") file.edges.emplace_back(attribute("source"), attribute("target"));
    if (tag == "graph" && parent == "node") open_nodes.back().second = true;
    if (tag == "graph" && parent == "graphml" && ++graphs == 1)
      file.is_directed = attribute("edgedefault") != "undirected";
  }

  void close() {
    const std::string tag = std::move(open_tags.back());
    open_tags.pop_back();
    if (tag == "default" && meaning == "hosts") file.usual_hosts = text;
    if (open_nodes.empty()) return;
    auto& [node, is_group] = open_nodes.back();
    if (tag == "data" && meaning == "hosts") node.hosts = text;
    if (tag == "data" && (meaning == "name" || meaning == "label")) node.name = text;
    if (tag.ends_with(":NodeLabel") && !node.name && !trim(text).empty()) node.name = text;
    if (tag != "node") return;
    if (!is_group) file.nodes.push_back(std::move(node));
    open_nodes.pop_back();
  }

  DeclaredGraph file;
  std::vector<std::string> open_tags;
  std::vector<std::pair<DeclaredGraph::Node, bool>> open_nodes;  // one that holds a graph is a group, and no switch
  std::string text;
  std::string meaning;
  std::map<std::string, std::string> meanings;  // by key
  unsigned graphs = 0;
};

GraphMlElements& elements_of(void* data) { return *static_cast<GraphMlElements*>(data); }

}  // namespace

DeclaredGraph parse_graphml(LineReader& reader) {
  constexpr std::size_t most_bytes = 64U << 20U;
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(nullptr), XML_ParserFree);
  GraphMlElements elements;
  XML_SetUserData(parser.get(), &elements);
  XML_SetElementHandler(
      parser.get(),
      [](void* data, const XML_Char* tag, const XML_Char** attributes) { elements_of(data).open(tag, attributes); },
      [](void* data, const XML_Char*) { elements_of(data).close(); });
  XML_SetCharacterDataHandler(parser.get(), [](void* data, const XML_Char* text, int length) {
    elements_of(data).text.append(text, static_cast<std::size_t>(length));
  });
  const std::size_t earlier_lines = reader.number();
  const auto fail = [&](const std::string& cause) {
    reader.fail_at(earlier_lines + XML_GetCurrentLineNumber(parser.get()), cause);
  };
  std::size_t size = 0;
  for (bool is_last = false; !is_last;) {
    const std::string_view bytes = reader.next_bytes();
    is_last = bytes.empty();
    size += bytes.size();
    if (size > most_bytes) fail("the file is longer than the limit of 64 MiB");
    if (XML_Parse(parser.get(), bytes.data(), static_cast<int>(bytes.size()), is_last ? 1 : 0) != XML_STATUS_OK)
      fail(std::string("this is not well-formed XML: ") + XML_ErrorString(XML_GetErrorCode(parser.get())));
    if (elements.graphs > 1) fail("a fabric is one <graph>, and this file has several");
  }
  if (elements.graphs == 0) fail("found no <graph> inside <graphml>");
  return std::move(elements.file);
}

}  // namespace weft
