"""Chat, embedding and reranking models behind small typed interfaces."""
