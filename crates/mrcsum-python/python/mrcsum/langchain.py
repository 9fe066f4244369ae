"""A LangChain document compressor. It needs the extra `langchain`."""

from collections.abc import Sequence

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document
from pydantic import ConfigDict, Field

from ._model import Model
from ._pruning import prune


class MrcsumCompressor(BaseDocumentCompressor):
    """Keeps the sentences that answer the query, and drops the documents that have none.

    A length counts for all documents together, and is filled with the best sentences whether or not
    they answer. Each one's metadata gains a `relevance_score`.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    model: Model = Field(default_factory=Model.load)
    sentences: int | None = None
    words: int | None = None
    tokens: int | None = None
    threshold: float | None = None

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> Sequence[Document]:
        length = self.model_dump(include={"sentences", "words", "tokens", "threshold"})
        texts = [document.page_content for document in documents]
        return [
            Document(
                text,
                id=documents[place].id,
                metadata=documents[place].metadata | {"relevance_score": score},
            )
            for place, text, score in prune(self.model, texts, query, **length)
        ]
