"""The adapters, within the real frameworks."""

import asyncio

from conftest import PASSAGES, QUESTION
from langchain_classic.retrievers import ContextualCompressionRetriever
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from llama_index.core import SummaryIndex
from llama_index.core.llms import MockLLM
from llama_index.core.schema import TextNode
from mrcsum import Model
from mrcsum.langchain import MrcsumCompressor
from mrcsum.llama_index import MrcsumPostprocessor

ANSWER = "The council pays for the repairs."


def test_a_langchain_retriever_gives_only_the_answer() -> None:
    documents = [Document(text, id=str(n), metadata={"n": n}) for n, text in enumerate(PASSAGES)]
    retriever = ContextualCompressionRetriever(
        base_compressor=MrcsumCompressor(tokens=12),
        base_retriever=RunnableLambda(lambda _: documents),
    )
    [kept] = retriever.invoke(QUESTION)
    assert (kept.page_content, kept.id, kept.metadata["n"]) == (ANSWER, "2", 2)
    assert 0.5 < kept.metadata["relevance_score"] <= 1
    assert asyncio.run(retriever.ainvoke(QUESTION)) == [kept]
    assert (documents[2].page_content, documents[2].metadata) == (PASSAGES[2], {"n": 2})


def test_a_llama_index_engine_is_prompted_with_only_the_answer(bm25: Model) -> None:
    nodes = [TextNode(text=text, id_=str(n)) for n, text in enumerate(PASSAGES) if text]
    pruner = MrcsumPostprocessor(model=bm25, sentences=1)
    engine = SummaryIndex(nodes).as_query_engine(llm=MockLLM(), node_postprocessors=[pruner])
    response = engine.query(QUESTION)
    assert [(one.node_id, one.text) for one in response.source_nodes] == [("2", ANSWER)]
    assert ANSWER in str(response) and "Gulls" not in str(response)
    assert nodes[1].text == PASSAGES[2]


def test_nothing_retrieved_is_nothing_kept(bm25: Model) -> None:
    assert MrcsumCompressor(model=bm25).compress_documents([Document(" ")], QUESTION) == []
    assert MrcsumPostprocessor(model=bm25).postprocess_nodes([], query_str=QUESTION) == []
