"""A LlamaIndex node postprocessor. It needs the extra `llama-index`."""

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle
from pydantic import ConfigDict, Field

from ._model import Model
from ._pruning import prune


class MrcsumPostprocessor(BaseNodePostprocessor):
    """Keeps the sentences that answer the query, and drops the nodes that have none.

    A length counts for all nodes together, and is filled with the best sentences whether or not
    they answer. A node's score becomes that of its best sentence.
    Without a query, the nodes are summarized.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    model: Model = Field(default_factory=Model.load, exclude=True)
    sentences: int | None = None
    words: int | None = None
    tokens: int | None = None
    threshold: float | None = None

    @classmethod
    def class_name(cls) -> str:
        return "MrcsumPostprocessor"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        length = {
            name: getattr(self, name) for name in ("sentences", "words", "tokens", "threshold")
        }
        question = query_bundle.query_str if query_bundle else None
        texts, kept = [one.node.get_content() for one in nodes], []
        for place, text, score in prune(self.model, texts, question, **length):
            # The retriever may hand out the very nodes that its index holds.
            node = nodes[place].node.model_copy(deep=True)
            node.set_content(text)
            kept.append(NodeWithScore(node=node, score=score))
        return kept
