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
    path += '/' + tag;
    text.clear();
    if (path == "/graphml/key") meaning = meanings[attribute("id")] = attribute("attr.name");
    if (path == "/graphml/graph") file.is_directed = attribute("edgedefault") != "undirected";
    if (path == "/graphml/graph/node") file.nodes.push_back({attribute("id")});
    if (path == "/graphml/graph/node/data") meaning = meanings[attribute("key")];
    if (path == "/graphml/graph/edge") file.edges.emplace_back(attribute("source"), attribute("target"));
    graphs += tag == "graph" ? 1U : 0U;
  }

  void close() {
    if (path == "/graphml/key/default" && meaning == "hosts") file.usual_hosts = text;
    if (path == "/graphml/graph/node/data" && meaning == "hosts") file.nodes.back().hosts = text;
    if (path == "/graphml/graph/node/data" && (meaning == "name" || meaning == "label")) file.nodes.back().name = text;
    path.resize(path.rfind('/'));
  }

  GraphMl file;
  std::string path;
  std::string text;
  std::string meaning;
  std::map<std::string, std::string> meanings;  // by key
  unsigned graphs = 0;
};

GraphMlElements& elements_of(void* data) { return *static_cast<GraphMlElements*>(data); }

}  // namespace

GraphMl parse_graphml(LineReader& reader) {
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
